//! The greater or lesser of two floats in one instruction, where `max` and `min` take four to deal with NaN.

#[inline]
pub(crate) fn higher<T: PartialOrd>(a: T, b: T) -> T {
    if b > a { b } else { a }
}

#[inline]
pub(crate) fn lower<T: PartialOrd>(a: T, b: T) -> T {
    if b < a { b } else { a }
}
