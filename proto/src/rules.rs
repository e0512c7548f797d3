//! Converts `rps-core`'s enums to and from their protobuf counterparts.

use rps_core::{
    Outcome, Throw, Variant, bots::Difficulty, free_for_all::Decide, game::FinishReason,
    tournament::Decision,
};

use crate::v1;

/// The error for an enum number that is unspecified, or unknown to this version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{number} is not a value of {name} that can be used")]
pub struct InvalidEnum {
    name: &'static str,
    number: i32,
}

/// Implements both conversions for the enum `$name`, whose values have the same names in `rps-core`
/// and in `v1`. `Value | Alias` also reads the protobuf value `Alias` as `Value`.
///
/// The generated `read` is used in place of prost's getters, which turn an unknown number into the
/// default. For `Variant`, that default would be taken for a valid choice.
macro_rules! convert_enum {
    ($name:ident: $($value:ident $(| $alias:ident)?),*) => {
        impl From<$name> for v1::$name {
            fn from(value: $name) -> Self {
                // Most of the enums are `non_exhaustive`, and only those need the last arm.
                #[allow(unreachable_patterns)]
                match value {
                    $($name::$value => Self::$value,)*
                    _ => Self::Unspecified,
                }
            }
        }

        impl v1::$name {
            /// Converts the number in a message to the `rps-core` value that it stands for.
            pub fn read(number: i32) -> Result<$name, InvalidEnum> {
                match Self::try_from(number) {
                    $(Ok(Self::$value $(| Self::$alias)?) => Ok($name::$value),)*
                    _ => Err(InvalidEnum { name: stringify!($name), number }),
                }
            }
        }
    };
}

convert_enum!(Throw: Rock, Paper, Scissors, Lizard, Spock);
convert_enum!(Outcome: Win, Loss, Draw);
convert_enum!(Variant: Classic | Unspecified, LizardSpock);
convert_enum!(Difficulty: Luck, Easy, Medium, Hard);
convert_enum!(FinishReason: Completed, Resigned, TimedOut, Abandoned);
convert_enum!(Decide: First | Unspecified, Last, All);
convert_enum!(Decision: Played, Bye, Walkover, TimedOut, Lot);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn throws_have_their_published_numbers() {
        for (&throw, number) in Variant::LizardSpock.throws().iter().zip(1..) {
            assert_eq!(v1::Throw::from(throw) as i32, number);
            assert_eq!(v1::Throw::read(number), Ok(throw));
        }
    }

    #[test]
    fn an_unspecified_or_unknown_throw_is_never_rock() {
        for number in [0, 6, -1, i32::MAX] {
            assert!(v1::Throw::read(number).is_err());
        }
    }

    #[test]
    fn an_unspecified_variant_is_classic_but_an_unknown_one_is_not() {
        assert_eq!(v1::Variant::read(0), Ok(Variant::Classic));
        assert!(v1::Variant::read(3).is_err());
    }
}
