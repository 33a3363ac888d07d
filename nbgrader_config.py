"""The course's settings. Both `pcalab` and plain `nbgrader` read them."""

from pcagrader.settings import configure

c = get_config()  # noqa: F821
configure(c, __file__)

# The time zone of your deadlines, and of the times in your LMS's downloads.
c.NbGraderAPI.timezone = "UTC"

# What late work loses: "none" or "zero". For another rule, see docs/lms.md in pcalab.
c.LateSubmissionPlugin.penalty_method = "none"

# Exercises that are released solved, and carry no marks: {"1-anime-faces": ["unstandardize"]}.
c.Pcalab.given = {}

# Written answers that carry marks, which you then enter: {"1-anime-faces": True}, or a list of ids.
c.Pcalab.written = {}

# Feedback shows model answers once a lab's last deadline has passed. List labs to show them now.
c.Pcalab.model_answers = []

# The most hints that an exercise gives. The last is often the answer. None gives them all.
c.Pcalab.hints = None

# True marks a later answer with right versions of the earlier ones that it calls.
c.Pcalab.follow_through = True

# What an answer may use in each test. The labs' own solutions need a few milliseconds.
c.Pcalab.seconds = 10
c.Pcalab.memory_mb = 1024

# False runs students' code with your own rights. Read docs/grading.md in pcalab first.
c.Pcalab.confine = True

# Where release/ is public, for "Open in Colab" badges: "https://github.com/OWNER/REPO/tree/main".
c.Pcalab.public_url = ""

# The title of the website that `pcalab site` builds.
c.Pcalab.title = "Principal component analysis"
