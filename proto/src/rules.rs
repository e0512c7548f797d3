//! Enums between their wire numbers and `rps-core`.

use rps_core::{Outcome, Throw, Variant, bots::Difficulty, game::FinishReason};

use crate::v1;

/// A wire number that is unspecified, or unknown to this version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{number} is not a value of {name} that can be used")]
pub struct InvalidEnum {
    name: &'static str,
    number: i32,
}

/// Converts an enum both ways from one list of its values. Prost's own getters would turn an
/// unknown number into the default, which for `Variant` is a valid choice.
macro_rules! convert {
    ($name:ident: $($value:ident $(| $alias:ident)?),*) => {
        impl From<$name> for v1::$name {
            fn from(value: $name) -> Self {
                #[allow(unreachable_patterns)]
                match value {
                    $($name::$value => Self::$value,)*
                    _ => Self::Unspecified,
                }
            }
        }

        impl v1::$name {
            /// The `rps-core` value of a wire number.
            pub fn read(number: i32) -> Result<$name, InvalidEnum> {
                match Self::try_from(number) {
                    $(Ok(Self::$value $(| Self::$alias)?) => Ok($name::$value),)*
                    _ => Err(InvalidEnum { name: stringify!($name), number }),
                }
            }
        }
    };
}

convert!(Throw: Rock, Paper, Scissors, Lizard, Spock);
convert!(Outcome: Win, Loss, Draw);
convert!(Variant: Classic | Unspecified, LizardSpock);
convert!(Difficulty: Luck, Easy, Medium, Hard);
convert!(FinishReason: Completed, Resigned, TimedOut, Abandoned);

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
