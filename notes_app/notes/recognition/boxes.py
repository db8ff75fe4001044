"""The rectangle around a line of text, at any angle."""

import math
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Box:
    # Its centre, in pixels from the top left.
    x: float
    y: float
    # Along the text, and across it.
    length: float
    height: float
    # Of the text's direction, in radians clockwise from "to the right".
    angle: float

    def turned(self, quarters: int) -> "Box":
        """The same rectangle, with its text taken to run another way."""
        angle = self.angle + quarters * math.pi / 2
        if quarters % 2:
            return replace(self, length=self.height, height=self.length, angle=angle)
        return replace(self, angle=angle)

    def facing(self, angle: float) -> "Box":
        """The same rectangle, with its text running as nearly as may be at this angle."""
        return self.turned(round((angle - self.angle) / (math.pi / 2)))

    def seen_from(self, angle: float) -> "Box":
        """Where it lies once the page is turned so that text at this angle is level."""
        cos = math.cos(angle)
        sin = math.sin(angle)
        return replace(self, x=self.x * cos + self.y * sin, y=self.y * cos - self.x * sin, angle=self.angle - angle)

    def holds(self, x: float, y: float) -> bool:
        offset = replace(self, x=x - self.x, y=y - self.y).seen_from(self.angle)
        return abs(offset.x) <= self.length / 2 and abs(offset.y) <= self.height / 2

    @property
    def left(self) -> float:
        return self.x - self.length / 2

    @property
    def right(self) -> float:
        return self.x + self.length / 2
