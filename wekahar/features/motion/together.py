"""How two sensors move together: at one position, or at two."""

from collections.abc import Iterator, Sequence

from wekahar.features.motion.scales import CHANNELS, SCALES, Scales, correlation, phase
from wekahar.features.motion.waves import AXES, Statistic, cross_products, unit


def coupling(
    first: Scales, second: Scales, channels: Sequence[str], scales: Sequence[str]
) -> Iterator[Statistic]:
    """Correlate these channels of one sensor with the other's, and with their slopes."""
    own = [CHANNELS.index(channel) for channel in channels]
    pairs = [f"{a}_{b}" for a in channels for b in channels]
    for name in scales:
        scale = SCALES.index(name)
        ours, theirs, slopes = (
            each[:, scale].take(own, axis=1) for each in (first.parts, second.parts, second.slopes)
        )
        sizes = first.variances[:, scale, own][..., None], second.variances[:, scale, own][:, None]
        of_slopes = second.slope_variances[:, scale, own][:, None]
        corr = correlation(cross_products(ours, theirs), *sizes)
        phases = phase(cross_products(ours, slopes), *sizes, of_slopes)
        yield Statistic(f"{name}_corr", pairs, corr.reshape(-1, len(pairs)))
        yield Statistic(f"{name}_phase", pairs, phases.reshape(-1, len(pairs)))


def joint_tilt(first: Scales, second: Scales) -> Iterator[Statistic]:
    """Products of two accelerometers' directions of gravity.

    However the two are mounted, the cosine of the angle between them is a weighted sum of these.
    """
    ups = [unit(each.means[:, :3, None]) for each in (first, second)]
    pairs = [f"{a}_{b}" for a in AXES for b in AXES]
    yield Statistic("tilt", pairs, cross_products(*ups).reshape(-1, len(pairs)))
