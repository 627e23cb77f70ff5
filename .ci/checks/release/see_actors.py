"""Fails unless Rerun's 3D view shows so many hues, for it draws nothing in colour but actors.

Usage: see_actors.py SCREENSHOT HUES [PNG], where PNG gets a small copy without the right panel.
"""

import colorsys
import sys
from collections import Counter

from PIL import Image

# Left, top, right and bottom, as shares of the window: inside the panels.
VIEW = (0.17, 0.09, 0.72, 0.74)
HUES = 36
LEAST_PIXELS = 30


def count_hues(screenshot: Image.Image) -> int:
    left, top, right, bottom = (round(a * b) for a, b in zip(VIEW, screenshot.size * 2))
    pixels = screenshot.crop((left, top, right, bottom)).tobytes()
    hues: Counter[int] = Counter()
    for colour, count in Counter(zip(pixels[0::3], pixels[1::3], pixels[2::3])).items():
        hue, saturation, value = colorsys.rgb_to_hsv(*(part / 255 for part in colour))
        if saturation > 0.4 and value > 0.4:
            hues[int(hue * HUES)] += count
    return sum(count >= LEAST_PIXELS for count in hues.values())


def main() -> None:
    screenshot, least = Image.open(sys.argv[1]).convert("RGB"), int(sys.argv[2])
    for path in sys.argv[3:]:
        small = screenshot.resize((1280, 720), Image.Resampling.LANCZOS).crop((0, 0, 980, 720))
        small.quantize(method=Image.Quantize.MAXCOVERAGE).save(path, optimize=True)
    found = count_hues(screenshot)
    if found < least:
        sys.exit(f"Rerun's view has {found} hues, where its actors have at least {least}")
    print(f"Rerun's view has actors of {found} hues")


if __name__ == "__main__":
    main()
