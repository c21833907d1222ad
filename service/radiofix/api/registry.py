"""The models that a worker serves, and which of them a request means."""

import logging
from collections.abc import Iterator, Mapping
from typing import TypeVar

from radiofix.api.replies import RETRY_SOON, HttpError
from radiofix.errors import InputError
from radiofix.files.bundle import Kind
from radiofix.localisation.localiser import Localiser
from radiofix.power.neural import PowerNet

Model = Localiser | PowerNet
_Model = TypeVar("_Model", Localiser, PowerNet)

log = logging.getLogger(__name__)


class Registry:
    """A request keeps the model that it looked up, so a reload never changes it midway."""

    def __init__(self, default_localiser: str | None, shipped_net: PowerNet | None) -> None:
        self._default = default_localiser
        self._once_alone: str | None = None  # See `settle`.
        self._crowded = False  # Whether others have joined it, which is logged once
        self._shipped_net = shipped_net
        self.publish({}, frozenset())

    def publish(self, models: Mapping[str, Model], refused: frozenset[str]) -> None:
        """Serve these from now on. `refused` names the folders that hold a bad bundle."""
        self.localisers = {n: m for n, m in sorted(models.items()) if isinstance(m, Localiser)}
        nets = {n: m for n, m in sorted(models.items()) if isinstance(m, PowerNet)}
        if not nets and self._shipped_net:
            nets = {self._shipped_net.name: self._shipped_net}
        self.nets, self.refused, self._ready = nets, refused, bool(models)

    def settle(self) -> None:
        """Call it once a whole folder is published. A localiser that is alone then stays the
        default while it is served, so that adding another does not fail those who name none."""
        if self._once_alone not in self.localisers:
            self._once_alone = _only(self.localisers)
        crowded = bool(self._once_alone and not self._default) and len(self.localisers) > 1
        if crowded and not self._crowded:
            message = "it stays the default until the next start, which will need --default-model"
            log.warning(message, extra={"model": self._once_alone})
        self._crowded = crowded

    def check_ready(self) -> None:
        if not self._ready:
            raise HttpError(503, "the models folder holds no bundle", RETRY_SOON)

    def __iter__(self) -> Iterator[tuple[Kind, Model]]:
        yield from (("localiser", localiser) for localiser in self.localisers.values())
        yield from (("power", net) for net in self.nets.values())

    def is_default(self, model: Model) -> bool:
        if isinstance(model, Localiser):
            return model.name == self._default_name()
        return model.name == self._default_net_name()

    def localiser(self, name: str | None) -> Localiser:
        if name is None:
            name = self._default_name()
        return _choose(self.localisers, name, "localiser")

    def net(self, name: str | None) -> PowerNet | None:
        if name is None:
            if not self.nets:
                return None
            name = self._default_net_name()
        return _choose(self.nets, name, "power net")

    def _default_name(self) -> str | None:
        return self._default or self._once_alone or _only(self.localisers)

    def _default_net_name(self) -> str | None:
        return "power" if "power" in self.nets else _only(self.nets)


def _only(models: Mapping[str, Model]) -> str | None:
    return next(iter(models)) if len(models) == 1 else None


def _choose(models: Mapping[str, _Model], name: str | None, kind: str) -> _Model:
    if name is not None and name in models:
        return models[name]
    if not models:
        raise HttpError(404, f"model: no {kind} is being served")
    if name is None:
        raise InputError(f"model: name the {kind} to use, one of {', '.join(models)}")
    raise HttpError(404, f"model: no {kind} has that name; there are {', '.join(models)}")
