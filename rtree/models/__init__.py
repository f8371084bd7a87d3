"""One entry function and one fit class per learner."""
