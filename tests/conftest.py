from hypothesis import HealthCheck, settings

# Seeded, and free of wall-clock limits, so that a run's result depends on the code alone.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
