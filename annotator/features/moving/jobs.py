"""Clearing away what an opening left when it was killed."""

from annotator.features.moving.actions.opening import discard_abandoned_openings
from annotator.jobs.kinds import hourly

hourly(discard_abandoned_openings)
