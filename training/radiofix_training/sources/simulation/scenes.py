"""Two scenes after Salihu et al.'s Table I. They are look-alikes, not DeepMIMO's own."""

from radiofix_training.sources.simulation.sites import Block, Site, Station

OUTDOOR = Site(
    scene=(
        Block("concrete", (-60, 96), (-80, 160), (0, 0)),
        # The street runs north. Its frontages step in and out, with alleys between.
        Block("brick", (-30, -6), (-40, 8), (0, 21)),
        Block("concrete", (-30, -4), (12, 33), (0, 30)),
        Block("marble", (-30, -8), (33, 52), (0, 18)),
        Block("brick", (-30, -5), (56, 84), (0, 26)),
        Block("concrete", (-30, -7), (88, 120), (0, 34)),
        Block("concrete", (42, 66), (-40, -2), (0, 28)),
        Block("marble", (40, 66), (2, 26), (0, 22)),
        Block("concrete", (44, 66), (26, 47), (0, 38)),
        Block("brick", (41, 66), (51, 74), (0, 17)),
        Block("marble", (43, 66), (74, 120), (0, 31)),
        Block("concrete", (-2, 38), (-50, -30), (0, 24)),
        Block("brick", (0, 36), (112, 132), (0, 20)),
        # The screen before station 1, and the reflectors that light its shadow from either side.
        Block("metal", (5.1, 5.1), (37.5, 43.5), (0, 9)),
        Block("metal", (4, 24), (-3, -3), (0, 9)),
        Block("metal", (4, 24), (83, 83), (0, 9)),
    ),
    stations=(
        Station((-2, 40, 6), facing_deg=90),
        Station((38, 12, 6), facing_deg=300),
        Station((30, 90, 8), facing_deg=195),
    ),
    x_m=(0, 36),
    y_m=(0, 80),
    spacing_m=0.2,
    user_height_m=2.0,
    frequency_hz=3.5e9,
    rays=20_000,
    through_walls=False,
)

INDOOR = Site(
    scene=(
        *(Block("concrete", (0, 10), (0, 11), (z, z)) for z in (0, 3)),
        *(Block("concrete", (x, x), (0, 11), (0, 3)) for x in (0, 10)),
        *(Block("concrete", (0, 10), (y, y), (0, 3)) for y in (0, 11)),
        # A meeting room in the south-west, with a door to each arm of the corridor around it.
        Block("plasterboard", (7.5, 7.5), (0, 1.5), (0, 3), 0.1),
        Block("plasterboard", (7.5, 7.5), (2.7, 8.5), (0, 3), 0.1),
        Block("brick", (0, 4.5), (8.5, 8.5), (0, 3), 0.12),
        Block("brick", (5.7, 7.5), (8.5, 8.5), (0, 3), 0.12),
        Block("wood", (2.5, 5.5), (3, 5), (0.75, 0.75), 0.04),
        Block("metal", (2, 5), (0.05, 0.05), (0.9, 2.1)),
        Block("metal", (5.4, 6), (6, 7.2), (0, 2)),
    ),
    stations=(Station((0.3, 4.6, 2.4), facing_deg=90),),
    x_m=(0.62, 9.8),
    y_m=(0.22, 10.8),
    spacing_m=0.0625,
    user_height_m=1.0,
    frequency_hz=2.4e9,
    rays=10_000,
)

SITES = {"outdoor": OUTDOOR, "indoor": INDOOR}
