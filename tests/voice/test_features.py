import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import solve_toeplitz
from scipy.signal import lfilter

from workbench.voice import FEATURES, Channel, Recording, features

POLES = np.array([0.9, 0.85, 0.8]) * np.exp(2j * np.pi * np.array([600, 1500, 2600]) / 8000)
POLES = np.r_[POLES, POLES.conj()]
N = np.arange(1, 13)
CEPSTRA = (POLES[:, None] ** N).sum(axis=0).real / N  # of the filter with those poles, in closed form


def test_cepstra_of_a_known_all_pole_filter():
    response = lfilter([1], np.poly(POLES).real, np.eye(1, 2000)[0])
    lags = np.correlate(response, response, "full")[1999:2012]
    assert features.all_pole_cepstra(lags[None])[0] == pytest.approx(CEPSTRA, abs=1e-9)


def test_lpc_cepstra_recover_the_filter_from_sound():
    sound = lfilter([1], np.poly([*POLES, 0.97]).real, np.random.default_rng(0).standard_normal(40_000))
    assert features.lpc_cepstra(sound).mean(axis=0) == pytest.approx(CEPSTRA, abs=0.03)


def test_mfcc_agree_with_the_formulae_written_out(talk):
    sound = talk(0)
    frame = sound[800:1000] - 0.97 * sound[799:999]
    frame = (frame - frame.mean()) * (0.54 - 0.46 * np.cos(2 * np.pi * np.arange(200) / 199))
    hertz = np.arange(129) * 8000 / 256
    power = np.abs(np.exp(-2j * np.pi * np.outer(hertz, np.arange(200)) / 8000) @ frame) ** 2
    edges = 700 * (10 ** (np.linspace(*2595 * np.log10(1 + np.array([100, 3800]) / 700), 26) / 2595) - 1)
    bands = [
        power @ np.clip(np.minimum((hertz - low) / (mid - low), (high - hertz) / (high - mid)), 0, None)
        for low, mid, high in zip(edges, edges[1:], edges[2:], strict=False)
    ]
    expected = [np.log(bands) @ np.cos(np.pi * n * (np.arange(24) + 0.5) / 24) / np.sqrt(12) for n in range(1, 20)]
    assert features.mfcc(sound)[10] == pytest.approx(expected, abs=1e-4)


def test_rasta_passes_syllables_and_stops_drift():
    time = np.arange(20_000)[:, None] / 100
    gain = features.rasta(np.sin(2 * np.pi * time * [0.05, 4, 48])).std(axis=0) * np.sqrt(2)
    assert gain == pytest.approx([0.05, 0.97, 0.04], abs=0.03)


def test_rasta_plp_ignores_a_fixed_channel_that_moves_other_cepstra(talk):
    sound = talk(1)
    coloured = lfilter([1, -0.6], [1], sound)
    moved = {name: np.abs(f(coloured) - f(sound)).mean() / f(sound).std(axis=0).mean() for name, f in FEATURES.items()}
    assert moved["rasta-plp"] < 0.1
    assert min(moved["lpcc"], moved["mfcc"]) > 3 * moved["rasta-plp"]


def test_rasta_plp_of_an_unchanging_sound_is_the_loudness_curve():
    sound = np.tile(np.random.default_rng(0).standard_normal(80), 50)
    omega = 2 * np.pi * 600 * np.sinh(np.linspace(0, np.arcsinh(4000 / 600), 17))[[1, *range(1, 16), 15]]
    curve = ((omega**2 + 56.8e6) * omega**4 / ((omega**2 + 6.3e6) ** 2 * (omega**2 + 0.38e9))) ** (1 / 3)
    lags = np.cos(np.outer(np.arange(13), np.arange(32)) * np.pi / 16) @ np.r_[curve, curve[-2:0:-1]]
    poles = np.roots([1, *-solve_toeplitz(lags[:-1], lags[1:])])
    assert features.rasta_plp(sound)[20] == pytest.approx((poles[:, None] ** N).sum(axis=0).real / N, abs=1e-8)


def test_rasta_plp_puts_a_new_tone_at_its_place_on_the_bark_scale():
    sound = np.random.default_rng(0).normal(0, 0.01, 16_000)
    sound[8000:8800] += np.sin(2 * np.pi * 1000 / 8000 * np.arange(800))
    angle = np.linspace(0, np.pi, 500)
    peak = angle[np.argmax(features.rasta_plp(sound)[104] @ np.cos(np.outer(N, angle)))]
    assert 600 * np.sinh(peak / np.pi * np.arcsinh(4000 / 600)) == pytest.approx(1000, rel=0.1)


@given(st.sampled_from(list(FEATURES)), st.floats(0.05, 5))
def test_the_level_does_not_matter(talk, kind, gain):
    sound = talk(2, seconds=1.5)
    assert np.allclose(Recording("a", sound).features(kind), Recording("b", gain * sound).features(kind), atol=1e-6)


def test_pauses_and_digital_silence_are_dropped(talk):
    padded = Recording("padded", np.r_[np.zeros(40_000), talk(0), np.zeros(40_000)])
    assert padded.seconds == pytest.approx(2.7, abs=0.1)
    assert all(np.isfinite(padded.features(kind)).all() for kind in FEATURES)


def test_a_piece_is_analysed_as_a_trace_would_be(talk):
    pieces = Recording("long", talk(3, seconds=8)).pieces(150)
    assert [piece.length for piece in pieces] == pytest.approx([150] * 4 + [135], abs=8)
    for piece in pieces:
        assert np.array_equal(piece.features("rasta-plp"), Recording("trace", piece.values).features("rasta-plp"))


def test_channels_have_the_stated_band_and_noise():
    hiss = np.random.default_rng(1).standard_normal(80_000)
    assert (Channel(snr=10).on_samples(hiss, 0) - hiss).var() == pytest.approx(0.1, rel=0.03)
    gain = np.abs(np.fft.rfft(Channel(band=(300, 3400)).on_samples(hiss, 0)) / np.fft.rfft(hiss)) ** 2
    assert gain[[1000, 3000, 15_000, 34_000, 39_000]] == pytest.approx([0, 0.5, 1, 0.5, 0], abs=1e-3)
    assert Channel().on_cepstra(CEPSTRA[None], 0)[0] == pytest.approx(CEPSTRA)
