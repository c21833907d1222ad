import numpy as np

from radiofix.files.survey import Survey
from radiofix_training.evaluation.baseline import nearest_positions_m
from tests.sites import room_survey


def test_searching_in_pieces_matches_the_definition_whatever_the_gain_and_phase():
    reference, queries = room_survey(300), room_survey(40, seed=1)
    reference.csi[:7] = 0
    heard = reference[7:]
    flat = heard.csi.reshape(len(heard), -1).astype(complex)
    best = [
        np.argmax([abs(np.vdot(query, h)) ** 2 / np.vdot(h, h).real for h in flat])
        for query in queries.csi
    ]
    faint = Survey(queries.csi * np.complex64(1e-22j), queries.positions_m)
    pieces = [reference[:5], reference[5:100], reference[100:]]
    assert (nearest_positions_m(faint, pieces, False) == heard.positions_m[best]).all()


def test_leaving_a_position_out_leaves_out_every_sample_taken_there():
    once = room_survey(50)
    twice = Survey.join([once, once])
    assert (nearest_positions_m(once, [twice], False) == once.positions_m).all()
    assert (nearest_positions_m(once, [twice], True) != once.positions_m).all()
    assert np.isnan(nearest_positions_m(once[:1], [once[:1]], True)).all()
