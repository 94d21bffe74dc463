"""Model files: downloaded on first use into the user's cache, and then used with no network."""

import logging
import tempfile
from collections.abc import Awaitable, Callable, Sequence
from itertools import pairwise
from pathlib import Path

import platformdirs
from huggingface_hub import (
    get_hf_file_metadata,
    hf_hub_download,
    hf_hub_url,
    try_to_load_from_cache,
)
from huggingface_hub.errors import HfHubHTTPError, HFValidationError
from huggingface_hub.utils import httpx  # type: ignore[attr-defined]

from sayso.errors import ProviderError

log = logging.getLogger(__name__)


class ModelUnavailable(ProviderError):
    """A model could not be downloaded."""


def download(repository: str, filename: str) -> Path:
    """Return a file of a Hugging Face repository or of a local folder. Blocks."""
    if (local := Path(repository).expanduser() / filename).is_file():
        return local
    try:
        if isinstance(cached := try_to_load_from_cache(repository, filename), str):
            return Path(cached)
        # Asked once, since on a blocked network the download itself retries for six minutes.
        get_hf_file_metadata(hf_hub_url(repository, filename))
        return Path(hf_hub_download(repository, filename))
    except (OSError, httpx.HTTPError, HFValidationError) as error:
        raise ModelUnavailable(
            f"Could not download {filename} of {repository}: {_remedy(error)}."
        ) from error


def _remedy(error: Exception) -> str:
    if isinstance(error, HfHubHTTPError):
        return f"the answer was {error.response.status_code}, so check the name and HF_ENDPOINT"
    if isinstance(error, HFValidationError):
        return "it is neither a file here nor a name on Hugging Face"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return "Hugging Face is out of reach, so check the network or name a mirror in HF_ENDPOINT"


def converted(name: str, convert: Callable[[Path], None]) -> Path:
    """Return a cache folder that `convert` fills the first time. Blocks."""
    folder = platformdirs.user_cache_path("sayso", ensure_exists=True) / name.replace("/", "--")
    if not folder.exists():
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            draft = Path(scratch, "draft")
            draft.mkdir()
            convert(draft)
            if not folder.exists():  # another process may have finished first
                draft.rename(folder)
    return folder


async def first_available[T](names: Sequence[str], load: Callable[[str], Awaitable[T]]) -> T:
    """Load the first of a list, in order of merit, that can be downloaded."""
    for name, following in pairwise(names):
        try:
            return await load(name)
        except ModelUnavailable:
            log.warning("Could not download %s; trying %s instead.", name, following)
    return await load(names[-1])
