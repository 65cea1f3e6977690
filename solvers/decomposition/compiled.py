"""How the kernels are compiled. They release the interpreter's lock, so that two can run at once."""

from numba import njit

exact_kernel = njit(cache=True, nogil=True, error_model="numpy")
# Only for code that searches for prices: any prices are valid, so its rounding cannot harm a bound.
fast_kernel = njit(
    cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract", "nsz", "arcp", "nnan"}
)
