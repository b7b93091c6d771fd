"""How two sensors move together: at one position, or at two."""

from collections.abc import Iterator, Sequence

from wekahar.features.motion.scales import CHANNELS, SCALES, Scales, correlation, phase
from wekahar.features.motion.waves import AXES, Statistic, cross_products, unit


def coupling(first: Scales, second: Scales, channels: Sequence[str]) -> Iterator[Statistic]:
    """At each scale, correlate these channels of one sensor with the other's, and their slopes."""
    own = [CHANNELS.index(channel) for channel in channels]
    parts = first.parts.take(own, axis=2)
    sizes = first.variances[..., own, None], second.variances[..., None, own]
    corr = correlation(cross_products(parts, second.parts.take(own, axis=2)), *sizes)
    with_slopes = cross_products(parts, second.slopes.take(own, axis=2))
    phases = phase(with_slopes, *sizes, second.slope_variances[..., None, own])
    pairs = [f"{a}_{b}" for a in channels for b in channels]
    for index, name in enumerate(SCALES):
        yield Statistic(f"{name}_corr", pairs, corr[:, index].reshape(-1, len(pairs)))
        yield Statistic(f"{name}_phase", pairs, phases[:, index].reshape(-1, len(pairs)))


def joint_tilt(first: Scales, second: Scales) -> Iterator[Statistic]:
    """Products of two accelerometers' directions of gravity.

    However the two are mounted, the cosine of the angle between them is a weighted sum of these.
    """
    ups = [unit(each.means[:, :3, None]) for each in (first, second)]
    pairs = [f"{a}_{b}" for a in AXES for b in AXES]
    yield Statistic("tilt", pairs, cross_products(*ups).reshape(-1, len(pairs)))
