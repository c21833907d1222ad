"""`POST /allocate-power`."""

from radiofix.api.replies import Reply, to_json
from radiofix.api.routing import ServiceDep, body_router
from radiofix.power.allocation import Allocations
from radiofix.power.schema import SMALL_WORK, AllocatePowerRequest, AllocatePowerResponse

router = body_router(tags=["Power"])


@router.post("/allocate-power", response_model=AllocatePowerResponse)
async def allocate_power(body: AllocatePowerRequest, service: ServiceDep) -> Reply:
    """Share a power budget among parallel channels, and say how it moves if the gains are wrong."""
    net = service.registry.net(body.model)

    def answer() -> tuple[Allocations, Reply]:
        allocations = body.allocate(net)
        made_by = {"model": net and net.name, "version": net and net.version}
        return allocations, Reply(to_json({**made_by, "allocations": allocations.to_dicts()}))

    pool = service.diagnostics if body.uncertainty else service.pool
    allocations, reply = answer() if body.work <= SMALL_WORK else await pool.run(answer)
    service.metrics.count_allocations(allocations.method, allocations.fallback_reason)
    return reply
