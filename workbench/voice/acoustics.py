"""What a recording's samples show of how it was made: its band and its noise."""

import numpy as np

from workbench.arrays import Floats
from workbench.voice.features import BAND, HERTZ, Band, in_band, power_spectra

_DROPS = 25, 40  # dB below the peak at each edge: speech itself falls away towards the top
_QUIET = 10  # the percentage of frames that stand for the noise
_NOISE_BANDS = 6
_CORE = in_band((300, 3400))  # what nearly every channel passes


def band_of(samples: Floats) -> Band:
    """The lowest and the highest frequency that carry speech, within the widest band that is analysed."""
    power = power_spectra(samples)
    loudness = power[:, _CORE].sum(axis=1)
    mean, quiet = power.mean(axis=0), power[loudness <= np.percentile(loudness, _QUIET)].mean(axis=0)
    # Hiss or hum can fill the band below a telephone's, but does not rise and fall with the speech.
    speech = np.where(mean > 2.5 * quiet, mean, 0)
    speech = speech if speech.any() else mean
    low, high = (HERTZ[p >= p.max() * 10 ** (-drop / 10)] for p, drop in zip((speech, mean), _DROPS, strict=True))
    return float(np.clip(low[0], *BAND)), float(np.clip(high[-1], *BAND))


def snr_of(samples: Floats, speech: np.ndarray) -> float:
    """The dB by which the ``speech`` frames exceed the noise: the least that each part of the band falls to."""
    from scipy.ndimage import uniform_filter1d

    power = power_spectra(samples)[:, _CORE]
    parts = np.array([part.sum(axis=1) for part in np.array_split(power, _NOISE_BANDS, axis=1)])
    total = parts.sum(axis=0)
    sounding = parts[:, total > 1e-8 * total.mean()]  # digital silence, as from editing, hides the noise
    noise = np.percentile(uniform_filter1d(sounding, 3, axis=1), 3, axis=1)
    return float(10 * np.log10(total[speech].mean() / noise.sum()))
