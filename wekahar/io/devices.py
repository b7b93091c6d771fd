"""What exports call things. To support a device, add to these tables."""

from dataclasses import dataclass

from wekahar.signals.sensors import GRAVITY

# Spellings of a unit, in lower case with brackets, carets and spaces removed.
UNITS = {
    "m/s2": r"m/s(ec)?2|m/s/s|m[.*·]?s[-−]2|m_?s2|mps2?",
    "g": r"g|gs|g-?force",
    "mg": r"mg|milli-?g",
}
TO_METRES = {"m/s2": 1.0, "g": GRAVITY, "mg": GRAVITY / 1000}
TIME_UNITS = {
    "s": r"s|secs?|seconds?",
    "ms": r"ms|msecs?|millis|milliseconds?",
    "us": r"[uμ]s|[uμ]secs?|micros|microseconds?",
    "ns": r"ns|nsecs?|nanos|nanoseconds?",
    "min": r"mins?|minutes?",
}

# Column names, as lower-case words joined by single spaces.
ROLES = {
    "subject": r"(subject|subj|sub|user|participant|person|volunteer|patient)"
    r" ?(id|no|number|name|code)?|pid",
    "activity": r"(activity|act) ?(id|label|name|code|type|class)?|(label|class) ?(id|name)?"
    r"|gt|annotation",
    "sensor": r"sensor ?(id|no|name|type)?",
    "stream": r"(device|trial|session|recording) ?(id|no|name|type)?|position|placement|location",
    "date": r"date|day|datum",
}
TIME = (
    r"^(t|ts|millis|nanos|micros|ms|sec|secs|seconds|clock|utc|zeit|temps|tiempo|tempo|tijd)\b"
    r"|time|epoc|elapsed|\bdate\b"
)

# What is left of an axis's name once its letter is taken out.
ACCELERATION = r"acc|^a$|\bg ?f(orce)?\b|beschleunigung"
WITHOUT_GRAVITY = r"linear|\blin ?acc|\buser ?acc|\bbody ?acc|without g"
PREFERRED = r"total|\bg ?f\b|\bwr\b|wide range"
COUNTS = r"\buncal\b|no units|\bcounts?\b|\blsb\b|\badc\b"
OTHER_SENSORS = (
    r"gyr|\bmag|compass|\brot|orient|attitude|quat|euler|angle|angular|\bgrav|\bpos\b|position"
    r"|velo|gps|bias|\b(rad|deg) s|\b[uμ]t\b|^[bgmwq]$"
)
STATISTICS = (
    r"mean|\bstd|median|energy|range$|entropy|skew|kurt|\bfft|peak|percentile"
    r"|\b(avg|average|sd|var|variance|min|max|rms|iqr|mad|sum|corr|[pq]\d+)\b"
)

# Files that logger apps save under the accelerometer's column names. The doubtful names could be
# activities, so they count only beside a file that is named for acceleration.
OTHER_FILES = r"gyro|gyroscope|magnetometer|(accelerometer|gyroscope|magnetometer)uncalibrated"
DOUBTFUL_FILES = r"gyr|mag|magn|gravity|grav|orientation|compass|rotation"
LOGGER_FILES = r"raw data|accelerometer|totalacceleration|linear acceleration"
# A file without gravity, and the one beside it to read instead.
SUPERSEDED = {"accelerometer": "totalacceleration", "linear acceleration": "accelerometer"}

BLANK = ("", "?", "na", "n/a", "#n/a", "nan", "null")


@dataclass(frozen=True)
class Device:
    """An export, known by `mark` in its first lines. `unit` serves if gravity does not tell."""

    name: str
    mark: str
    unit: str | None = None
    gravity: bool | None = None
    refusal: str | None = None


DEVICES = (
    Device(
        "ActiGraph",
        r"Epoch Period [^ ]+ (?!00:00:00)\d\d:|\baxis1\b.*\baxis2\b",
        refusal="holds counts per epoch, not raw acceleration. Export raw data from ActiLife",
    ),
    Device("ActiGraph", r"Created By ActiGraph", "g", gravity=True),
    Device("Shimmer", r"Shimmer|Accel_(LN|WR)_", gravity=True),
    Device("Sensor Logger", r"seconds_elapsed", "m/s2"),
    Device("Physics Toolbox", r"\bgFx\b", "g", gravity=True),
    Device("phyphox", r"Acceleration x \(m/s\^2\)"),
    Device("MetaWear", r"x-axis \(g\)"),
)
BANNER_RATE = (
    r"(?m)(?:ActiGraph.* at|(?:sampled|recorded) at|(?:sampl\w+|^\W*)\W?(?:rate|frequency))"
    r"\W{0,4}(\d+(?:[.,]\d+)?) ?Hz\b"
)
BANNER_START = (  # ActiGraph's
    r"(?s)date format (?P<order>\w).{0,200}Start Time (?P<time>[\d:]+)"
    r".{0,50}Start Date (?P<day>[\d/.-]+)"
)

# Files with no header, by the kind of each cell: n is a number, d a date and t other text.
HEADERLESS = (
    ("WISDM", r"[nt]t[nd]nnn", ("subject", "activity", "time", "x", "y", "z")),
    ("Axivity", r"dnnn+", ("time", "x", "y", "z")),
    ("plain", r"nnnn", ("time", "x", "y", "z")),
    ("plain", r"nnn", ("x", "y", "z")),
)
