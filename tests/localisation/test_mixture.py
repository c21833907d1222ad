import numpy as np

from radiofix import Localiser
from radiofix.files.session import Session
from radiofix.localisation.mixture import Moments, heaviest, pooled
from tests.sites import room_survey

# One sample, two members, two components: weight, mean x and y, variance x and y, covariance.
MIXTURES = np.array(
    [
        [
            [[0.75, 0, 0, 1, 2, 0.5], [0.25, 8, 4, 1, 1, 0]],
            [[0.1, -9, 3, 5, 5, -1], [0.9, 2, 6, 3, 4, 0]],
        ]
    ]
)


def test_equation_11_by_hand():
    moments = Moments.of(heaviest(MIXTURES), np.array([[0.5, 0.5]]))
    np.testing.assert_allclose(moments.mean_m, [[1, 3]])
    np.testing.assert_allclose(moments.data_m2, [[[2, 0.25], [0.25, 3]]])
    np.testing.assert_allclose(moments.model_m2, [[[1, 3], [3, 9]]])


def test_one_member_has_no_model_variance():
    assert not pooled(MIXTURES[:, :1], by_precision=True).model_m2.any()


def test_pooled_moments_are_those_of_draws_from_the_whole_mixture():
    rng = np.random.default_rng(0)
    draws_m = np.concatenate(
        [
            rng.multivariate_normal([x, y], [[xx, xy], [xy, yy]], round(weight * 100_000))
            for weight, x, y, xx, yy, xy in MIXTURES.reshape(-1, 6)
        ]
    )
    moments = pooled(MIXTURES, by_precision=False)
    np.testing.assert_allclose(moments.mean_m[0], draws_m.mean(axis=0), atol=0.02)
    np.testing.assert_allclose(moments.total_m2[0], np.cov(draws_m.T), atol=0.15)


def test_a_lost_member_hardly_moves_the_position_but_shows_in_the_variances():
    sure, lost = [1.0, 0, 0, 1, 1, 0], [1.0, 100, 0, 99, 99, 0]
    moments = pooled(np.array([[[sure], [lost]]]), by_precision=True)
    np.testing.assert_allclose(moments.mean_m, [[1, 0]])
    np.testing.assert_allclose(moments.data_m2, [np.diag([50, 50])])
    np.testing.assert_allclose(moments.model_m2, [np.diag([2500, 0])])


def test_a_paper_bundle_answers_with_equation_11_of_its_members_run_one_by_one(paper_bundle):
    localiser, csi = Localiser.load(paper_bundle), room_survey(20, seed=1).csi
    parts = np.stack([csi.real, csi.imag], axis=-1).reshape(len(csi), -1)
    answers = []
    for member in paper_bundle.glob("member-*.onnx"):
        mixtures = Session(member.read_bytes())(parts / localiser.card.method.largest_part)
        answers.append([max(mixture.tolist()) for mixture in mixtures])
    means_m, variances_m2 = np.array(answers)[..., 1:3], np.array(answers)[..., 3:5]
    total_m2 = np.mean(variances_m2 + means_m**2, axis=0) - means_m.mean(axis=0) ** 2

    fixes = localiser.locate(csi)
    position_m = means_m.mean(axis=0) + localiser.card.origin_m
    np.testing.assert_allclose(fixes.position_m, position_m, atol=1e-4)
    np.testing.assert_allclose(fixes.data_variance_m2, variances_m2.mean(axis=0), rtol=1e-3)
    np.testing.assert_allclose(fixes.total_variance_m2, total_m2, rtol=1e-3)
    np.testing.assert_allclose(fixes.region.covariance_m2[:, [0, 1], [0, 1]], total_m2, rtol=1e-3)
