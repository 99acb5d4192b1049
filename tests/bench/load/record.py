"""What a visitor did and saw, and the figures that follow from it. Times are time.monotonic's."""

import bisect
import io
import math
from dataclasses import dataclass, field

import numpy as np
from PIL import Image


@dataclass
class Frame:
    time_s: float
    header: dict
    size_bytes: int
    payload: bytes | None  # only for visitors whose pictures are judged

    @property
    def patch(self):
        return self.header["patch"]

    @property
    def size(self):
        return self.header["width"], self.header["height"]

    def draw(self, screen):
        """The screen with this frame on it, which may be the same image."""
        if "parts" not in self.header:
            return Image.open(io.BytesIO(self.payload)).convert("RGB")
        if screen is None or screen.size != self.size:
            screen = Image.new("RGB", self.size)
        payload = io.BytesIO(self.payload)
        for part in self.header["parts"]:
            screen.paste(
                Image.open(io.BytesIO(payload.read(part["bytes"]))), (part["x"], part["y"])
            )
        return screen


@dataclass
class Drag:
    start_s: float
    moves: list = field(default_factory=list)  # the time of each, and the patch that carries it
    end_s: float = math.inf
    last_patch: int = 0
    view: dict | None = None  # that it ends on


@dataclass
class Record:
    frames: list = field(default_factory=list)
    sent_s: dict = field(default_factory=dict)  # by request id
    seqs: dict = field(default_factory=dict)  # a room's numbers for its patches, by id
    drags: list = field(default_factory=list)
    lateness_s: list = field(default_factory=list)  # of the generator's own moves

    def first_showing(self, patch):
        index = bisect.bisect_left(self.frames, patch, key=lambda frame: frame.patch)
        return self.frames[index] if index < len(self.frames) else None

    def waits_s(self, drag):
        """From each move to the first frame that shows it or a later one."""
        shown = ((time_s, self.first_showing(patch)) for time_s, patch in drag.moves)
        return [frame.time_s - time_s if frame else math.inf for time_s, frame in shown]

    def moving_frames(self, drag):
        """The first frame of each of the drag's patches that got one. Refinements are left out."""
        firsts = {frame.patch: frame for frame in reversed(self.frames)}
        return [firsts[p] for p in sorted({patch for _, patch in drag.moves}) if p in firsts]

    def age_s(self, frame):
        return frame.time_s - self.sent_s[frame.patch]

    def frames_per_s(self, drag, least_size=(0, 0)):
        frames = self.moving_frames(drag)
        count = sum(np.greater_equal(frame.size, least_size).all() for frame in frames)
        return count / (drag.end_s - drag.start_s)

    def wait_for_size_s(self, drag, size):
        ends = (f for f in self.frames if f.patch == drag.last_patch and f.size == size)
        return next((frame.time_s - drag.end_s for frame in ends), math.inf)

    def screens(self, wanted):
        """Each wanted frame, with the screen as that frame leaves it."""
        wanted, screen = {frame.header["frame"] for frame in wanted}, None
        for frame in self.frames[: max(wanted, default=0)]:
            screen = frame.draw(screen)
            if frame.header["frame"] in wanted:
                yield frame, screen

    def settling(self, drag, reference):
        """For each full-size frame of the drag's end: the seconds and bytes since, and its PSNR."""
        after = [frame for frame in self.frames if frame.time_s > drag.end_s]
        ends = [f for f in after if f.patch == drag.last_patch and f.size == reference.size]
        return [
            (
                frame.time_s - drag.end_s,
                sum(other.size_bytes for other in after if other.time_s <= frame.time_s),
                psnr_db(screen, reference),
            )
            for frame, screen in self.screens(ends)
        ]


def psnr_db(picture, reference):
    error = np.asarray(picture, np.float32) - np.asarray(reference, np.float32)
    return 10 * math.log10(255**2 / max(float(np.mean(error**2)), 1e-10))


def percentile(values, percent):
    """By nearest rank, so that what never happened stays infinite."""
    values = sorted(values)
    return values[max(math.ceil(len(values) * percent / 100), 1) - 1] if values else math.nan
