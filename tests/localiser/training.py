"""Training on a survey that is in memory."""

from radiofix.files.survey import write_survey
from radiofix_training.localiser.options import Options
from radiofix_training.localiser.train import train


def train_on(survey, folder, **options):
    """Leaves `survey.npz` and the bundle `site` in the folder."""
    write_survey([survey], folder / "survey.npz")
    return train(folder / "survey.npz", folder / "site", Options(**options))
