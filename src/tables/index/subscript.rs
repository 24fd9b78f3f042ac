//! Lets a newtype index slices, arrays and vectors.

/// Implements `Index` and `IndexMut` for a tuple struct that holds a `usize`.
macro_rules! subscript {
    ($type:ty) => {
        subscript!($type, [T]);
        subscript!($type, Vec<T>);
    };
    ($type:ty, $list:ty) => {
        impl<T> std::ops::Index<$type> for $list {
            type Output = T;

            #[inline(always)]
            fn index(&self, at: $type) -> &T {
                &self[at.0]
            }
        }

        impl<T> std::ops::IndexMut<$type> for $list {
            #[inline(always)]
            fn index_mut(&mut self, at: $type) -> &mut T {
                &mut self[at.0]
            }
        }
    };
}

pub(super) use subscript;
