"""The errors that reach users. Their message is shown as it is, with no traceback."""


class SiteproofError(Exception):
    exit_status = 1


class InputError(SiteproofError):
    """Bad input, or a refusal."""

    exit_status = 2


class ServiceError(SiteproofError):
    """An outside service could not be reached or gave no usable reply. Never means "nothing found"."""


class NothingReachedError(SiteproofError):
    """The run needed the network and reached nothing outside. Its output is written all the same."""

    exit_status = 3


class UnreachedRowsError(SiteproofError):
    """Some rows of a batch could not look, through no fault of their sites. Its task tries those again."""


class CancelledRunError(SiteproofError):
    """Finished rows are kept, and the same command carries on."""

    exit_status = 130
