//! A 512-bit register with AVX-512's operations, made of ordinary integers. It lets the tests run
//! the algorithms and truth tables of the AVX-512 kernels on any CPU.

use std::array;

use super::sliced::{
    LaneGroups, Plane,
    popcount::Popcount,
    ternary::{self, Ternary},
};

#[derive(Clone, Copy)]
pub(super) struct Portable(LaneGroups);

impl Portable {
    fn combine(self, other: Self, operation: fn(u64, u64) -> u64) -> Self {
        Self(array::from_fn(|group| {
            operation(self.0[group], other.0[group])
        }))
    }
}

// The operations stay out of line, because hundreds of copies of them are slow to compile.
impl Plane for Portable {
    const LANES: usize = 512;

    fn from_groups(groups: &LaneGroups) -> Self {
        Self(*groups)
    }

    fn to_groups(self) -> LaneGroups {
        self.0
    }

    #[inline(never)]
    fn and_not(self, other: Self) -> Self {
        self.combine(other, u64::and_not)
    }

    #[inline(never)]
    fn or(self, other: Self) -> Self {
        self.combine(other, u64::or)
    }

    #[inline(never)]
    fn xor(self, other: Self) -> Self {
        self.combine(other, u64::xor)
    }

    fn xor3(self, second: Self, third: Self) -> Self {
        Self::ternary::<{ ternary::XOR3 }>(self, second, third)
    }

    fn xor_or(self, second: Self, third: Self) -> Self {
        Self::ternary::<{ ternary::XOR_OR }>(self, second, third)
    }
}

impl Ternary for Portable {
    #[inline(never)]
    fn ternary<const TABLE: i32>(first: Self, second: Self, third: Self) -> Self {
        let mut result = Self::zero();
        for row in (0..8).filter(|row| TABLE >> row & 1 == 1) {
            let mut lanes_in_row = Self([u64::MAX; 8]);
            for (operand, weight) in [(first, 4), (second, 2), (third, 1)] {
                lanes_in_row = if row & weight == 0 {
                    lanes_in_row.and_not(operand)
                } else {
                    lanes_in_row.combine(operand, |lanes, bits| lanes & bits)
                };
            }
            result = result.or(lanes_in_row);
        }
        result
    }
}

impl Popcount for Portable {
    #[inline(never)]
    fn add_popcount(self, plane: Self) -> Self {
        self.combine(plane, |counter, bits| counter + Plane::count_ones(bits))
    }

    fn sum_counters(self) -> u64 {
        self.0.iter().sum()
    }
}
