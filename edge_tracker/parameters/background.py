"""The tuning of the background model and of the `background` method, for both twins. Levels are 8-bit grey levels."""

# The grid.
MOST_CELLS = 320 * 240
ZERO_LEVELS = 8, 128, 128  # A change of exposure scales Y, U and V about these. Black is 0 or 16, by the source.

# The light, and whether the camera has moved, are judged from a sparse lattice of probes.
PROBE_COLUMNS, PROBE_ROWS = 32, 24
DARKEST, BRIGHTEST = 12, 225  # Levels above black. Outside them, a probe says nothing about the exposure.
RATIO_STEPS = 64  # The median ratio of frame to model is found in steps of one part in this many.
LEAST_GAIN = 0.2
EDGE_LEVELS = 14  # A probe is on an edge if the model changes by this much, plus noise, across it.
TILES = 4  # The probes form this many tiles each way.
MOVED_TILES = 5  # The edges must have shifted in this many tiles, and in half of those that have edges.
MOVED_FRAMES = 3  # After this many frames in a row, the model starts afresh.

# Learning. A rate of n bits moves a value 1 / 2**n of the way in each frame.
LEAST_THRESHOLD = 10  # Levels.
SPREADS = 3  # The threshold rises by this many times a cell's mean difference.
MOST_SPREAD = 63  # Levels.
MEAN_BITS, SPREAD_BITS, SETTLING_BITS = 5, 7, 4
SETTLING_FRAMES = 30  # A new model learns faster for this long.
ABSORB_FRAMES = 150  # Foreground that no target holds becomes background after this long.
HOLD_BOXES = 1.5  # A target holds this many times its width and height.

# Blobs.
MOST_RUNS, MOST_BLOBS = 8192, 128
LEAST_BLOB_CELLS = 4
THING, UNCLEAR, GHOST = range(3)

# The mean shift. A squared distance is 1 on the outline of the target's ellipse.
MOST_BODIES = 33  # A run has at most 32 targets, and one more may be on trial.
WINDOW_SAMPLES = 64  # At most this many span the window.
REACH, FLAT_REACH = 2.0, 1.25  # The kernel is flat out to one squared distance, and falls to 0 at the other.
OUTLINE_WIDTH = 0.25  # Where another target is nearer, the kernel falls to 0 over this span about the outline.
ROUNDS = 12
SMALL_STEP = 1 / 64  # Samples.
MOST_SLANT = 0.97
MOST_GROWTH = 1.25  # Of the ellipse's mean variance, in one frame.
MOST_SWELLING = 1.3  # Of the box's diagonal over its usual length, so that the ellipse cannot take in a passer-by.
YOUNG_FRAMES = 30  # A target may swell freely for this long after it was chosen or met the frame's edge.
FIRST_CLIMBS = 4  # A new target's ellipse gets this many frames' worth of growth at once.
LEARNING, SWOLLEN_LEARNING = 1 / 16, 1 / 64
LEAST_FILL = 0.4  # Confidence falls if less of the ellipse than this is foreground.
DOUBT_FRAMES = 60  # Once two targets have touched for this long, the older one no longer doubts.
LOST_BELOW, KEEP_ABOVE, CLAIM_ABOVE = 0.15, 0.3, 0.45
DOUBT = 0.2  # The confidence of a target that is mostly hidden by another.
PATIENCE, CONFIRMATIONS = 4, 2
SEARCH_BOXES, SEARCH_FRAMES_A_BOX = 3, 4  # The search reaches this far, and one box farther every so many frames.
