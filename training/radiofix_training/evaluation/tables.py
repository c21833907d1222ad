"""Scores as rows of text, for the terminal and the report alike."""

from collections.abc import Mapping

from radiofix_training.evaluation.metrics import PERCENTILES, SHARE_NAMES

ERROR_HEADINGS = {"rmse_m": "RMSE m"} | {f"p{rank}_m": f"p{rank} m" for rank in PERCENTILES}
HEADINGS = {
    "samples": "Samples",
    **ERROR_HEADINGS,
    "auco_m": "AUCO m",
    "coverage": "Coverage",
    "ok_share": "Ok",
    "coverage_ok": "Coverage of ok",
    "silent_share": "Silent",
    "median_area_m2": "Median area m²",
}
SPLIT_TITLES = {"los": "By line of sight", "run": "By run", "trained_on": "By position"}


def cell(scores: Mapping[str, float], name: str) -> str:
    if name not in scores:
        return "-"
    value = scores[name]
    if name in SHARE_NAMES:
        return f"{value:.1%}"
    return f"{value:,.0f}" if isinstance(value, int) or value >= 100 else f"{value:#.3g}"
