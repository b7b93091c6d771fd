"""What exports call things. To support a device, add to these tables."""

import math
from dataclasses import dataclass

from wekahar.signals.sensors import GRAVITY

# Spellings of a unit, in lower case with brackets, carets and spaces removed.
ACC_UNITS = {
    "m/s2": r"m/s(ec)?2|m/s/s|m[.*·]?s[-−]2|m_?s2|mps2?",
    "g": r"g|gs|g-?force",
    "mg": r"mg|milli-?g",
}
GYRO_UNITS = {
    "rad/s": r"rad(ians?)?/s(ec)?|rad_?s|rps",
    "deg/s": r"(deg(rees?)?|°|o)/s(ec)?|deg_?s|dps",
}
MAG_UNITS = {"uT": r"[uμ]t|micro-?teslas?", "gauss": r"gauss", "T": r"tesla|t(?=[)\]])"}
UNITS_OF = {
    "acc": ACC_UNITS,
    "linear": ACC_UNITS,
    "gravity": ACC_UNITS,
    "gyro": GYRO_UNITS,
    "mag": MAG_UNITS,
}
TO_SI = {
    "m/s2": 1.0,
    "g": GRAVITY,
    "mg": GRAVITY / 1000,
    "rad/s": 1.0,
    "deg/s": math.pi / 180,
    "uT": 1.0,
    "gauss": 100.0,
    "T": 1e6,
}
TIME_UNITS = {
    "s": r"s|secs?|seconds?",
    "ms": r"ms|msecs?|millis|milliseconds?",
    "us": r"[uμ]s|[uμ]secs?|micros|microseconds?",
    "ns": r"ns|nsecs?|nanos|nanoseconds?",
    "min": r"mins?|minutes?",
    "days": r"days",
}

# Column names, as lower-case words joined by single spaces.
TRIAL = r"trial|session|recording"
ROLE_NAMES = {
    "subject": r"(subject|subj|sub|user|participant|person|volunteer|patient)"
    r" ?(id|no|number|name|code)?|pid",
    "activity": r"(activity|act) ?(id|label|name|code|type|class)?|(label|class) ?(id|name)?"
    r"|gt|annotation",
    "sensor": r"sensor ?(id|no|name|type)?",
    "position": r"device ?(id|no|name|type)?|(body |sensor )?(position|placement|location)"
    r"|body ?part|(body|sensor|device|wear) ?site|wear ?(position|location)",
    "site": r"(study )?(site|centre|center) ?(id|no|name|code)?",
    "trial": rf"({TRIAL}) ?(id|no|name|type)?",
    "date": r"date|day|datum",
}
PLACES = r"site|place"  # columns that give positions only if they name parts of the body
REPEATS = (  # a column that counts a subject's goes, each of which may start the clock again
    r"(rep|repetition|repeat|take|run|attempt|set|lap|round|visit|day|bout|segment|window|epoch)"
    r" ?(id|no|nr|num|number|index)?"
)
TIME = (
    r"^(t|ts|millis|nanos|micros|ms|sec|secs|seconds|clock|utc|zeit|temps|tiempo|tempo|tijd)\b"
    r"|time|epoc|elapsed|\bdate\b"
)

# What is left of an axis's name once its letter is taken out, or what a column calls a sensor.
ACCELERATION = r"acc|^ac?$|\bg ?f(orce)?\b|beschleunigung"
KINDS = {  # The first that fits counts.
    "linear": r"linear(?! vel)|\blin ?acc|\b(user|body|free) ?acc|without g",
    "acc": r"(with|including) ?grav",
    "gravity": r"\bgrav",
    "gyro": r"gyr|angular (vel|rate|speed)|\bang ?vel|\brot(ation)? ?rate|^(g|gy|w)$",
    "mag": r"\bmag(?!nitude|da)|^[bm]$",
}
PREFERRED = r"total|\bg ?f\b|\bwr\b|wide range"
COUNTS = r"\buncal\b|no units|\bcounts?\b|\blsb\b|\badc\b"
OTHER_SENSORS = (
    r"compass|\brot|orient|attitude|quat|euler|angle|angular|\bpos\b|position|velo|gps|bias"
    r"|magnitude|^q$"
)
# Words in a sensor's name that do not say where it is worn.
NO_POSITION = (
    r"(lin|user|body|free|total)?(a|ac|acc\w*)|g|gf|force|gy\w*|mag\w*|grav\w*|linear|lin|user"
    r"|free|total|with|without|including|angular|ang|vel\w*|rot\w*|rate|field|[bmw]|axis|raw"
    r"|(un)?cal\w*|wr|ln|wide|range|low|noise|motion|attr|data|values?|sensor|no|units|local|flux"
    r"|mg|s|s2|ms2|mps2?|sec|rad|deg|dps|[uμ]t|beschleunigung"
)
BODY = (
    r"(?:(?:left|right|upper|lower) ?)*(?:wrist|hip|waist|chest|back|thigh|ankle|shin|shank|foot"
    r"|forearm|arm|hand|head|neck|torso|trunk|leg|knee|pocket|watch|phone)(?: (?:left|right))?"
)
STATISTICS = (
    r"mean|\bstd|median|energy|range$|entropy|skew|kurt|\bfft|peak|percentile"
    r"|\b(avg|average|sd|var|variance|min|max|rms|iqr|mad|sum|corr|[pq]\d+)\b"
)

# Logger apps save every sensor under the same column names, so a file's name tells its kind. The
# doubtful names could be activities, and count only beside a file that is named for acceleration.
FILE_KINDS = {
    "gyro|gyroscope": "gyro",
    "magnetometer": "mag",
    "linear ?acc[a-z]*": "linear",
    "(accelerometer|gyroscope|magnetometer) ?uncalibrated|^headphone$": None,
}
DOUBTFUL_FILE_KINDS = {
    "gyr": "gyro",
    "mag|magn|magnetic field": "mag",
    "gravity|grav": "gravity",
    "orientation|compass|rotation": None,
}
SENSOR_WORDS = (  # in the paths of files that were recorded together
    r"(total|linear) ?acc[a-z]*|acc|accel|acceleration|accelerometer|gyro?|gyroscope|magn?"
    r"|magnetometer|magnetic field|gravity|grav|wrist motion|\d+( \d+)? ?hz"
)
# The files in an export of Sensor Logger or phyphox.
LOGGER_ACCELERATION = r"raw data|accelerometer|totalacceleration|linear accel[a-z]+"
LOGGER_SENSORS = (
    rf"{LOGGER_ACCELERATION}|gyroscope|magnetometer|wristmotion"
    r"|watch(?:accelerometer|totalacceleration|gyroscope|magnetometer)"
)
LOGGER_SIDE_FILES = (
    r"(?:watch)?(?:(?:accelerometer|gyroscope|magnetometer)uncalibrated|gravity|orientation|compass"
    r"|(?:study)?metadata|annotation|activity|barometer|pressure|location|microphone|pedometer"
    r"|heartrate|light|proximity|brightness|battery(?:temp)?|network|wifi|bluetooth[^/]*|headphone"
    r")\.(?:csv|json|mp4|m4a|caf|3gp)|meta/(?:time|device)\.csv|camera/[^/]+\.(?:jpg|mp4)"
)

BLANK = ("", "?", "na", "n/a", "#n/a", "nan", "null")


@dataclass(frozen=True)
class Device:
    """An export, known by `mark` in its first lines."""

    name: str
    mark: str
    unit: str | None = None  # of acceleration, if gravity does not tell
    gravity: bool | None = None
    refusal: str | None = None
    gyro_unit: str | None = None
    counts_per_g: float | None = None
    columns: str = ""  # as --columns takes them, where the names do not tell
    banner_lines: int = 0  # that look like samples. The mark's groups give the start and the rate.
    signs: str = "Android"  # or Apple; "Apple in g"; or "either", if the file does not show
    no_labels: str = ""  # a column that holds the device's own guess at the activity


DEVICES = (
    Device(
        "ActiGraph",
        r"Epoch Period [^ ]+ 00:00:00[^|]*\baxis1\b",
        "g",
        gravity=True,
        columns="acc=axis1+axis2+axis3",
    ),
    Device(
        "ActiGraph",
        r"Epoch Period [^ ]+ (?!00:00:00)\d\d:|\baxis1\b.*\baxis2\b",
        refusal="holds counts per epoch, not raw acceleration. Export raw data from ActiLife",
    ),
    Device("ActiGraph", r"Created By ActiGraph", "g", gravity=True),
    Device("Shimmer", r"Shimmer|Accel_(LN|WR)_", gravity=True),
    Device(
        "Sensor Logger",
        r"(?m)^(?=.*seconds.?elapsed)(?=.*gravity.?X)(?=.*rotation.?Rate)",
        gravity=False,
        gyro_unit="rad/s",
        signs="Apple in g",
    ),
    Device("Sensor Logger", r"seconds.?elapsed", "m/s2", gyro_unit="rad/s", signs="either"),
    Device(
        "SensorLog",
        r"(accelerometer|motion.?User).?Acceleration.?X",
        "g",
        gyro_unit="rad/s",
        signs="Apple",
        no_labels="activity(txt)",
    ),
    Device("Core Motion", r"\buserAcceleration[._ ]?x", "g", gyro_unit="rad/s", signs="Apple"),
    Device("GENEActiv", r"Device Type[,;\t]GENEActiv", "g", True, columns="time=1,acc=2-4"),
    Device(
        "Empatica E4",
        r"^(?P<start>\d{10}\.\d+)(, *(?P=start)){2} *\n(?P<rate>\d+\.0+)(, *(?P=rate)){2} *\n",
        gravity=True,
        counts_per_g=64,
        columns="acc=1-3",
        banner_lines=2,
    ),
    Device("Xsens", r"SampleTimeFine", "m/s2"),
    Device("Physics Toolbox", r"\bgFx\b", "g", gravity=True),
    Device("phyphox", r"Acceleration x \(m/s\^2\)|Time \(s\)\W+X \((m/s\^2|rad/s|µT)\)"),
    Device("MetaWear", r"x-axis \(g\)"),
)
BANNER_RATE = (
    r"(?m)(?:ActiGraph.* at|(?:sampled|recorded) at|(?:sampl\w+|^\W*)\W?(?:rate|frequency))"
    r"\W{0,4}(\d+(?:[.,]\d+)?) ?Hz\b"
)
BANNER_START = (  # ActiGraph's
    r"(?s)date format (?P<format>[dMy][dMy/.-]+).{0,200}Start Time (?P<time>[\d:]+)"
    r".{0,50}Start Date (?P<day>[\w/.-]+)"
)

# Files with no header, by the kind of each cell: n is a number, e a time since 1970, d a date and
# t other text.
HEADERLESS = (
    Device("WISDM", r"[net]t[ned]nnn", columns="subject=1,activity=2,time=3,acc=4-6"),
    Device("Axivity", r"[de]n{6}", gyro_unit="deg/s", columns="time=1,acc=2-4,gyro=5-7"),
    Device("Axivity", r"dnnn+", columns="time=1,acc=2-4"),
    Device("plain", r"[ne]nnn", columns="time=1,acc=2-4"),
    Device("plain", r"nnn", columns="acc=1-3"),
)
