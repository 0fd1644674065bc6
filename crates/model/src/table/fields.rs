//! Turns rows into lists of integers, and back.

use std::num::{NonZeroU32, NonZeroU64};

/// What a [`Table`](super::Table) can hold.
pub trait Fields: Copy {
    /// How many integers it consists of.
    const COUNT: usize;

    /// Gives each to `put`.
    fn split(self, put: &mut impl FnMut(i64));

    /// Takes them from `next` in the same order. Any integers make some value.
    fn join(next: &mut impl FnMut() -> i64) -> Self;
}

pub(crate) const fn count_of<Row, Field: Fields>(_pick: fn(Row) -> Field) -> usize {
    Field::COUNT
}

/// Implements [`Fields`] for a struct, which does not compile unless all its fields are listed, or
/// for a type that converts to and from one integer.
macro_rules! fields {
    ($row:ty { $($field:tt),+ $(,)? }) => {
        impl $crate::table::Fields for $row {
            const COUNT: usize = 0 $(+ $crate::table::count_of(|row: Self| row.$field))+;

            #[inline(always)]
            fn split(self, put: &mut impl FnMut(i64)) {
                $($crate::table::Fields::split(self.$field, put);)+
            }

            #[inline(always)]
            fn join(next: &mut impl FnMut() -> i64) -> Self {
                Self { $($field: $crate::table::Fields::join(next)),+ }
            }
        }
    };
    ($type:ty, |$own:ident| $split:expr, |$value:ident| $join:expr) => {
        impl $crate::table::Fields for $type {
            const COUNT: usize = 1;

            #[inline(always)]
            fn split(self, put: &mut impl FnMut(i64)) {
                let $own = self;
                put($split);
            }

            #[inline(always)]
            fn join(next: &mut impl FnMut() -> i64) -> Self {
                let $value = next();
                $join
            }
        }
    };
}
pub(crate) use fields;

fields!(bool, |own| own.into(), |value| value != 0);
fields!(u8, |own| own.into(), |value| value as u8);
fields!(u32, |own| own.into(), |value| value as u32);
fields!(u64, |own| own as i64, |value| value as u64);
fields!(usize, |own| own as i64, |value| value as usize);
fields!(i64, |own| own, |value| value);
fields!(NonZeroU32, |own| own.get().into(), |value| Self::new(value as u32).unwrap_or(Self::MIN));
fields!(NonZeroU64, |own| own.get() as i64, |value| Self::new(value as u64).unwrap_or(Self::MIN));

impl<T: Fields> Fields for Option<T> {
    const COUNT: usize = 1 + T::COUNT;

    #[inline(always)]
    fn split(self, put: &mut impl FnMut(i64)) {
        put(self.is_some().into());
        self.unwrap_or(T::join(&mut || 0)).split(put);
    }

    #[inline(always)]
    fn join(next: &mut impl FnMut() -> i64) -> Self {
        let is_some = next() != 0;
        is_some.then_some(T::join(next))
    }
}
