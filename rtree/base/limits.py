"""The sizes past which a formula or a column is refused."""

MAX_FORMULA_LENGTH = 1_000_000
MAX_NESTING = 50
# Products formed while interactions are multiplied out. Plain sums of columns have no limit.
MAX_PRODUCTS = 100_000
# Terms that a formula goes over again: at each further `.`, and each change from + to -.
MAX_REPEATED_TERMS = 1_000_000
MAX_LEVELS = 100_000
MAX_CLASSES = 1_000
MAX_DEGREE = 25
MAX_KNOTS = 500
MAX_CELLS = 10_000_000
# Learners square sums of weights × responses. Within these sizes that neither overflows nor
# underflows.
MAX_WEIGHT = 1e50
MAX_RESPONSE = 1e60
