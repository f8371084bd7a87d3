# %% [markdown]
# # A monthly churn job
#
# A retention team's month: choose a model, list whom to call, write it as SQL, and check it.
#
# Run it with `python vignettes/monthly.py`; it needs the `excel` extra. The files are saved under
# `output/`, where these commands do the same:
#
# ```sh
# rtree report history.xlsx "churn ~ ." --group customer --time month --cost 10 \\
#     --value monthly_fee --save-rate 0.3 -o churn.html --model churn.rtree
# rtree score churn.rtree march.parquet --top 500 -o calls.xlsx
# rtree sql churn.rtree --dialect postgres --table customers
# rtree check churn.rtree march_with_outcomes.csv
# ```

# %%
from pathlib import Path

import numpy as np
import pandas as pd

import rtree as rt

output = Path("output")
output.mkdir(exist_ok=True)

# %% [markdown]
# ## The data
#
# These months are simulated. The customers are those of the bundled `wa_churn`. Each is first seen
# in some month, and then leaves by a chance that a logistic regression on that data set gives. That
# is far more churn than a real month has.

# %%
rng = np.random.default_rng(1)
known = rt.data("wa_churn").rename(columns={"monthly_charges": "monthly_fee"})
columns = [
    "tenure",
    "monthly_fee",
    "contract",
    "internet_service",
    "tech_support",
    "payment_method",
]
truth = rt.glm("churn ~ tenure + monthly_fee + contract + payment_method", "binomial", known)
customers = known[columns].assign(customer=[f"{n:06}" for n in known.index])[["customer", *columns]]
first_seen, months = rng.integers(0, 6, len(customers)), []
present = customers.iloc[:0]
for n, month in enumerate(pd.date_range("2025-10-01", "2026-03-01", freq="MS")):
    present = pd.concat([present, customers[first_seen == n]])
    leaves = rng.random(len(present)) < truth.predict_probabilities(present)["Yes"]
    months.append(present.assign(month=month, churn=np.where(leaves, "yes", "no")))
    present = present[~leaves].assign(tenure=lambda rows: rows["tenure"] + 1)
*earlier, march = months
rt.write_data(pd.concat(earlier), output / "history.xlsx")
rt.write_data(march.drop(columns="churn"), output / "march.parquet")
is_settled = rng.random(len(march)) < 0.9
rt.write_data(
    march.assign(churn=march["churn"].where(is_settled)), output / "march_with_outcomes.csv"
)

# %% [markdown]
# ## Choose a model
#
# It is tested on the latest months, and on customers whom it has not seen. A call costs 10, and
# keeps 30% of those who would have left. Each is worth their monthly fee.

# %%
history = rt.read_data(output / "history.xlsx")
stakes = {"cost": 10, "value": "monthly_fee", "save_rate": 0.3}
page = output / "churn.html"
result = rt.report("churn ~ .", history, page, group="customer", time="month", seed=1, **stakes)
print(result)
rt.save(result.model, output / "churn.rtree")

# %% [markdown]
# ## List whom to call in March
#
# The saved model holds its cutoff and its stakes. A path is read in batches, so the file may be
# larger than memory.

# %%
model = rt.load(output / "churn.rtree")
calls = rt.call_list(model, output / "march.parquet", top=500)
print(calls[["customer", "prob_yes", "flag", "expected_gain", "reason_1"]].head())
rt.write_data(calls, output / "calls.xlsx")
rt.explain(model, calls).plot().figure.savefig(output / "reasons.png")

# %% [markdown]
# Had the fees arrived in cents, there would be no list.

# %%
in_cents = march.assign(monthly_fee=100 * march["monthly_fee"])
try:
    rt.call_list(model, in_cents, top=500)
except rt.DataError as refusal:
    print(refusal)

# %% [markdown]
# ## Write it as SQL
#
# The warehouse can give the same scores.

# %%
query = rt.to_sql(model, table="customers", dialect="postgres")
(output / "churn.sql").write_text(query, encoding="utf-8")
print(f"The query has {len(query.splitlines())} lines.")

# %% [markdown]
# ## Check the model
#
# A month later, most outcomes are in. Did the model do what its test promised?

# %%
found = rt.check(model, output / "march_with_outcomes.csv")
print(found)
assert found.ok
