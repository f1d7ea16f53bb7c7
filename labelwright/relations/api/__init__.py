"""Relations through the JSON API: their rows, their columns' rules, and exports."""

from ninja import Router

from labelwright.relations.api import columns, exports, rows

router = Router(tags=["Relations and exports"])
for _module in (rows, columns, exports):
    router.add_router("", _module.router)
