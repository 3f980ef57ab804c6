"""The constants that the integer core and its float twin share. docs/methods.md says how they work together.

Unless a comment says otherwise, a distance is in boxes, a speed in boxes a frame, and a rate is a share a frame.
"""

# Every method

VELOCITY_BLEND = 0.5
SHRINK_LIMIT = 6  # No method shrinks a side below this many pixels.
SCAN_SIDE = 64  # A colour scan has at most this many samples each way, whatever the frame's size.
SCAN_SAMPLES = 3  # It has this many across the box, where that bound allows it.
SCAN_PHASES = 40503 / 65536, 27146 / 65536  # The lattice shifts by these shares, whose multiples spread evenly.
PEAKS = 4

# The published methods, `histogram` and `scale-space`

PUBLISHED_RULES = {
    "lost_threshold": 0.15,
    "coasting_threshold": 0.3,
    "tracking_threshold": 0.4,
    "candidate_threshold": 0.7,
    "momentum": 0.5,
}
PUBLISHED_PATIENCE = 4
CONFIRMATIONS = 3  # A lost target must be seen in this many frames in a row.
ZOOMS = 1, 0.8, 1, 1.25, 1  # The search tries these sizes by turns.
SMALL_STEP = 1 / 64  # A climb ends on a step below this, in half-sizes.
SAMPLES, SURROUND_SAMPLES, BLOB_SAMPLES = 32, 16, 16  # At most this many lie across the box.
SURROUND_REACH = 2  # half-sizes
RARE_SHARE = 1e-4
MOST_CHANCE, LEAST_MARGIN = 0.5, 0.4
HISTOGRAM_ROUNDS, HISTOGRAM_PROBE_ROUNDS = 20, 4
LEAST_FALL = 1 / 1024  # A smaller change in ρ counts as none.
TRIAL_ZOOMS = 0.9, 1.1
BLOB_ROUNDS, BLOB_PROBE_ROUNDS = 12, 3
LEAST_ZOOM, MOST_ZOOM = 0.8, 1.25  # One climb changes the size by no more than this.
SIGMA = 1 / 1.39  # A disc that fills the box responds most at this scale, in half-sizes.
SCALE_BASE = 1.1
SCALE_LEVELS = 2  # This many scales lie on each side of the present one.
VARIANCE_RATIO = 1.6
CUT_OFF_SQUARED = 11  # This is three sigmas of the widest Gaussian.
SCALE_GAIN = 8  # The plain step goes only a fourteenth of the way to the peak.

# `fused`: cells and their features

CELL = 4  # A cell is this many luma samples wide, and half as many chroma samples.
REACH = 8  # The filter searches this many cells on each side of the target.
TARGET_CELLS = 100  # A target covers about this many cells, whatever its shape.
NARROWEST, WIDEST = 5, 20  # cells across a target
PATCH_MARGIN = 1  # This many cells are added round the target's, so that those have their true neighbours.
PADDED_SIDE = 16  # A target of fewer pixels than this is tracked with a margin round it.
NOISE_FLOOR = 2  # This many grey levels are added to a neighbourhood's energy, so that noise is not scaled up.
STRONGEST = 0.3  # No direction counts for more than this share of that energy.
EDGE_WEIGHT = 0.3
CHROMA_GAIN = 2.5  # Real colours span far less of their range than brightness does.
RARE_COLOUR = 7e-5  # A colour that is rarer than this, on the target and round it, counts as background.

# `fused`: the filter's response and its peak

COLOUR_SHARE = 0.34
EDGE_PENALTY = 0.32  # The response is cut by this share at the window's edge, or by half of it at a box a frame.
MOMENTUM = 0.43  # A slow target is expected to keep this share of its velocity. At half a box a frame it keeps all.
PEAK_RADIUS, PEAK_ROUNDS = 2, 3  # Mean shift takes in this many positions on each side of the highest.
PEAK_FLOOR = 0.36
PEAK_SIGMA = 1.2  # cells
PEAKS_APART = 4  # cells

# `fused`: the filter's confidence. The peak's cue is its height, less some of its rival's, plus some colour contrast.

RIVAL_WEIGHT = 0.27
CONTRAST_WEIGHT = 0.4
BLURRED_CONTRAST_WEIGHT = 0.4  # This is added at a box a frame, where motion smears the gradients.
TYPICAL_PEAK, TYPICAL_SHARE = 0.57, 0.52  # A target that was always faint is not judged by its own peaks alone.
FIRST_PEAK = 0.8  # Later frames match the template less well than the one that it was made from.
LEAST_RHO, LEAST_LIKENESS = 0.05, 0.75
MOST_RATIO = 1.12  # No cue counts for more than this share of its usual value.
RHO_SHARE, LIKENESS_SHARE = 0.37, 0.29
LIKENESS_DISCOUNT = 0.14

# `fused`: asking the network

CALM_CONFIDENCE = 0.9  # While the filter is this sure, the network is asked in every second frame only.
FOLLOW_CONFIDENCE = 0.53  # Below this, the network looks where the target was expected, and not where the filter went.
FOLLOW_PENALTY, DOUBT_PENALTY = 2.7, 1.6  # In those two cases, scores decay by this times the squared distance.
SIZE_PENALTY = 0.49  # They also decay by this times the squared logarithms of the change in each side.
SEARCH_SIZE_PENALTY = 0.1
AGREEMENT_SIGMA = 0.15  # The boxes within about this distance of the best are averaged.
RETRY_PRESENCE = 0.45  # Below this presence, a second window is tried, which holds a target that has turned or grown.
RETRY_GROWTH = 0.25  # The second window is larger by this natural logarithm.
RETRY_SQUARENESS = 0.61  # The second window's shape is this far towards a square.
# When the colours of both the target and its surround match this badly, the light has changed, as to infrared.
BLIND_TARGET_RHO, BLIND_SURROUND_RHO = 0.45, 0.55
BLIND_PENALTY = 0.04  # The network then looks at luma alone, and the confidence is this much lower.
BLIND_PRESENCE = 0.5  # With more presence than this, what lies where the target was is not taken for an impostor.
BLIND_KEYS_RATE = 0.5  # All keys, the first too, then move this fast towards the target's new look.

# `fused`: joining the filter and the network

FILTER_TRUST_FROM, FILTER_TRUST_SPAN = 0.65, 0.35  # Trust in the filter rises from 0 to 1 over these confidences.
NETWORK_TRUST_FROM, NETWORK_TRUST_SPAN = 0.22, 0.52  # Trust in the network rises over these presences.
CENTRE_GAIN = 0.42  # When both are trusted fully, the centre moves this share of the way to the network's.
LEAST_TRUST = 0.05  # Each is trusted this much at least, so that the centre does not swing when neither is sure.
DEAD_ZONE = 0.025  # A trusted filter is more precise than this, so a smaller disagreement is only noise.
SIZE_GAIN, SHAPE_GAIN = 0.26, 0.33  # The box takes these shares of the network's size and shape.
DOUBT_SIZE_GAIN, DOUBT_SHAPE_GAIN = 0.33, 0.27  # It takes these while the filter is not trusted.
PROBE_STEP = 0.04  # The filter is tried on boxes that are smaller and larger by this natural logarithm.
SHAPE_PULL = 0.004  # The shape is drawn back towards the first by this share.
LEAST_SIDE = 8  # No side shrinks below this many pixels, unless it began smaller.
FILTER_SHARE = 0.36  # The confidence is this share of the filter's, and the network's presence for the rest.

# `fused`: states and the search

LOST_THRESHOLD, COASTING_THRESHOLD, TRACKING_THRESHOLD = 0.205, 0.4, 0.52
SUDDEN_DROP = 0.295  # A confidence this far below its running mean also ends tracking: something may cover the target.
MEAN_CONFIDENCE_RATE = 0.1
FIRST_CONFIDENCE = 0.9
COASTING_FRAMES = 10  # After this many frames of doubt, every frame has a search, and only tracking is a sign.
# A target has only faded if tracking ended on a smaller drop than this from one frame to the next. It may have turned.
SHARP_DROP = 0.22
FADED_FRAMES, FADED_THRESHOLD = 20, 0.1  # For this many frames the box then follows a match with this confidence.
GUESSING_FRAMES, GUESSING_THRESHOLD = 90, 0.25  # After that, and up to this many, it needs this much.
PATIENCE = 3  # This many frames with no sign of the target are coasted through.
JUMP_THRESHOLD = 0.38  # Below this confidence, other places are tried too.
SEARCH_MARGIN = 0.15  # One of them must be this much better to be taken.
BOLT_ALLOWANCE = 0.55  # A target may bolt in a blur, so at first a place may score less, by this times its presence.
LEAP = 2.5  # Only a lost target is taken up farther away than this, or than twice this at a box a frame.
SEARCH_ZOOMS = 1, 0.6, 1, 1.65, 1  # The search tries these sizes by turns. In the last turn its window is square.
LEAST_PRESENCE = 0.15  # A place with less presence is not worth a closer look.
CLOSE_LOOK_PENALTY = 0.5  # This is the edge penalty where the filter judges a place that the network has found.
TILE_PITCH = 2
NEIGHBOURHOOD = 4  # Some scans stay within this distance, and so are finer.
NEAR_FRAMES = 30  # For this long every second scan stays near, and after that every eighth.

# `fused`: the target's gallery. Descriptors are unit vectors, so those of unrelated things lie about 1.4 apart.

GALLERY_SIZE = 32
GALLERY_EVERY = 4  # A look joins it once in this many frames.
GALLERY_CONFIDENCE = 0.4  # The target must then be seen this surely.
FAMILIAR_CONFIDENCE = 0.7  # While the filter is less sure than this, the box is compared with the gallery.
GALLERY_LAG = 2  # This many of the latest looks are left out of that, since they may show a cover as it slides in.
STRANGE_FROM, STRANGE_SPAN = 0.6, 0.25  # Over these distances from the gallery, the recent keys cease to learn.
SHAKEN_DROP = 0.15  # If the confidence falls by this much in one frame, the place is judged as in a search.
SHAKEN_THRESHOLD = 0.52  # A score below this then takes the place of the confidence.

# `fused`: recognising the target in a search

IDENTITY_SHARE = 0.25  # A place's score is this share of the network's identity, and its likeness otherwise.
IDENTITY_SPAN = 8  # Identity is its logit over this, plus a half, so that it still rises when the network is sure.
MOST_IDENTITY = 1.25
OTHER_SIZE_PENALTY = 0.26  # The score falls by this times the squared logarithm of the change in size.
GALLERY_SHARE = 0.67  # Likeness is this share of the gallery's verdict, and the filter's confidence otherwise.
GALLERY_TOP, GALLERY_GAIN = 1.18, 0.92  # The verdict is the first, less the second times the distance from the gallery.
SURE_FILTER_GAIN = 1.8  # Likeness falls short of 1 by at most this times what the filter's confidence does.
BLIND_PRESENCE_SHARE = 0.58  # When the light has changed, presence stands in for the verdict, with this share.
RINGS, RING_SAMPLES = 4, 32
RING_REACH = 0.3  # The rings reach this far from the box's shorter side towards its longer one, to take in its shape.
RING_STEP, RING_CLIMBS = 0.08, 3  # The network places a turned target roughly, so they climb from there.
RING_MOVES = (0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)
HOPELESS_RINGS = 0.5  # They climb no further from a lower correlation.
RING_NOISE = 3  # This many grey levels are added to the rings' contrast, so that a plain target matches nothing.
RING_TRUST_FROM, RING_TRUST_SPAN = 0.77, 0.19  # Over these correlations they come to stand in for the likeness.
DISTINCT_FROM, DISTINCT_SPAN = 0.8, 0.1  # Over these mean weights, the target's colours come to vouch for a place.
VOUCH_RHO_FROM, VOUCH_RHO_SPAN = 0.55, 0.15  # The place must match them this well.
VOUCH_PRESENCE_FROM, VOUCH_PRESENCE_SPAN = 0.5, 0.2  # The network must find an object there this surely.
VOUCH_RINGS_FROM, VOUCH_RINGS_SPAN = 0.5, 0.1  # The rings must match this well, unless the target is plain.
PLAIN_FROM, PLAIN_SPAN = 14, 8  # A target ceases to be plain as its rings' mean contrast passes these grey levels.
VOUCH_SHARE = 0.5  # The likeness then goes this share of the way to 1. More lets in strangers of that colour.
NEAR_THRESHOLD, FAR_THRESHOLD, FAR = 0.44, 0.74, 6.9  # A lost target needs these where it was, and this far away.
IMPOSTORS = 32  # A search remembers this many looks that it has refused.
SAME_LOOK = 0.35  # Descriptors that are closer than this count as one look.
IMPOSTOR_FRAMES = 8  # A look counts as an impostor's once it is this old.
IMPOSTOR_REACH, IMPOSTOR_GAIN = 0.89, 0.5  # A score falls by the gain times the distance by which it is within reach.
PARDON_FROM, PARDON_SPAN = 0.66, 0.12  # That penalty fades away over these scores.
CAUTION_FRAMES = 22  # Until the impostors are known, the threshold is higher. The excess fades over this many frames.
LEAST_CAUTION, DROP_GAIN = 0.05, 0.6  # It starts from the first, plus the second times the drop that ended tracking.
MOST_CAUTION = 0.33  # It starts no higher than this, and always from this for a place that is a box away or more.
BLIND_CAUTION = 0.15  # It starts no higher than this if a new light explains the drop.
EVIDENCE = 0.024  # The margins of the frames that confirm a lost target must add up to this for each box of distance.
MOST_CONFIRMATIONS = 12
DISTRACTOR_MARGIN = 0.16  # A place must beat the best distractor by this much.
# After this many frames it needs no more than the cap, or a target that once had a double could never be retaken.
LATE_FRAMES, DISTRACTOR_CAP = 200, 0.92
DISTRACTOR_MEMORY = 0.99  # The best distractor's score fades by this factor at each sample.
DISTRACTOR_CONFIDENCE = 0.5  # Distractors are sampled only while the target is seen this surely.
DISTRACTOR_EVERY = 8  # frames

# `fused`: holding a course while a look-alike crosses

CLEAR_CONFIDENCE = 0.62  # A course is set only while the filter is this sure.
CONTESTED = 0.89  # A second peak that has this share of the first one's height is a look-alike.
RIVAL_PRESENCE, RIVAL_OFF = 0.4, 0.3  # The network must find an object of this presence, this near to it.
RIVAL_RHO = 0.79  # That must match the target's colours this well, as a share of the first peak's ρ.
LOOK_ALIKE_APART = 6.6  # A peak that is fewer cells away than this may lie on the target itself.
WARY, WARINESS = 0.7, 1.3  # Once a distractor has scored more than the first figure, a lower peak will do.
STEADY_SPEED = 0.25  # A faster target holds no course, since its blur makes second peaks.
CONTEST_FRAMES = 30
ON_COURSE = 0.2
OFF_COURSE = 0.75  # If the best place is this far off, nothing is left on the course, and it is dropped.
COURSE_EDGE_PENALTY = 0.7  # This lets the target win again as it comes out from behind the other.
COURSE_CORRECTION = 0.05

# `fused`: learning

FIRST_STEPS = 20
WANTED_SHARPNESS = 1.15  # The peak that the template is taught falls by this many sigmas a cell.
LOW_ENOUGH = 0.04  # Away from the peak, any response below this is right.
RIDGE = 0.5
RIDGE_RISE = 2  # The ridge rises by this much towards the box's edge, where more of it is background.
RIDGE_REACH = 32  # Past this squared distance, in half-sizes, the ridge rises no more.
TEMPLATE_RATE, COLOUR_RATE, SURROUND_RATE, MEAN_FEATURES_RATE, USUAL_RATE = 0.08, 0.043, 0.083, 0.023, 0.03
SLOW_RATE, SLOW_PULL = 0.012, 0.02  # The template and its long-term mean are drawn together at these rates.
TEACHING_SHARE = 0.75  # The template is taught this share of the network's correction to its peak.
LARGE_CORRECTION = 0.15  # After a larger one, the target's cells are taken again at the corrected place.
PACE_FROM, PACE_SPAN = 0.44, 0.19  # Learning gathers pace over these confidences, since less may be an occluder.
DOUBTFUL_PACE = 0.09  # This is the least pace, which is also that while coasting on a course.
KEYS_RATE = 0.22  # The recent keys take this share of the target's, in each frame in which the network is asked.
FIRST_KEYS_CONFIDENCE = 0.7  # A target from version 1 gets its keys when it is first seen this surely.
KEYS_PRESENCE = 0.4  # They are not learnt with less presence.
REST_SPEED = 0.025
REST_NOISE, REST_CHANGE = 1.5, 0.02  # A target at rest may differ by this much noise and this share of its contrast.
