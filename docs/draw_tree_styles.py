"""Draw images/tree_styles.png: R's tree plots above rtree's. Needs R with rpart.plot.

Run from the project's root: python -m docs.draw_tree_styles
"""

import subprocess
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
from PIL import Image

import rtree as rt

INCHES, DPI = (3.4, 3.6), 100
R_FITS = """
suppressMessages(library(rpart.plot))
species <- rpart(Species ~ ., iris)
sepals <- rpart(Sepal.Length ~ ., iris, cp = 0.03)
"""


def main():
    iris = rt.data("iris")
    species, sepals = rt.rpart("Species ~ .", iris), rt.rpart("Sepal.Length ~ .", iris, cp=0.03)
    calls = {
        "rpart.plot(species, type=2)": lambda ax: rt.rpart_plot(species, type=2, ax=ax),
        "rpart.plot(species, 4, 101, under=TRUE)": lambda ax: rt.rpart_plot(
            species, 4, 101, under=True, ax=ax
        ),
        "rpart.plot(sepals, type=5, digits=3)": lambda ax: rt.rpart_plot(
            sepals, type=5, digits=3, ax=ax
        ),
        "prp(sepals, extra=1)": lambda ax: rt.prp(sepals, extra=1, ax=ax),
        "plot(species, margin=.1); text(species, use.n=TRUE)": lambda ax: rt.text(
            species, use_n=True, ax=rt.plot(species, margin=0.1, ax=ax)
        ),
    }
    width, height = INCHES
    figure, panels = plt.subplots(2, len(calls), figsize=(width * len(calls), 2 * height), dpi=DPI)
    figure.subplots_adjust(0.02, 0.01, 1, 0.94, 0.03, 0.03)
    with tempfile.TemporaryDirectory() as folder:
        for (r_call, draw), (above, below) in zip(calls.items(), panels.T, strict=True):
            device = f'png("r.png", {width}, {height}, "in", 9, res={2 * DPI}); par(mar=rep(1, 4))'
            subprocess.run(["Rscript", "-e", f"{R_FITS}{device}; {r_call}"], cwd=folder, check=True)
            above.imshow(plt.imread(Path(folder, "r.png")))
            above.set_axis_off()
            above.set_title(r_call.replace("; ", "\n"), fontsize=9)
            draw(below)
    for height, name in ((0.72, "R"), (0.25, "rtree")):
        figure.text(0.004, height, name, rotation=90, weight="bold", size=12)
    figure.canvas.draw()
    picture = Image.frombuffer(
        "RGBA", figure.canvas.get_width_height(), figure.canvas.buffer_rgba()
    )
    picture.convert("RGB").quantize(256).save(Path(__file__).parent / "images/tree_styles.png")


if __name__ == "__main__":
    main()
