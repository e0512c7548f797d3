//! A hand's pixels at one size, worked out once.

use std::sync::OnceLock;

use rps_core::Throw;

use super::{miniatures, poses, raster::Raster};

/// What a pixel shows. The palette decides its colour.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Ink {
    Outline,
    Skin(Tone),
    Cuff(Tone),
    Sleeve(Tone),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Tone {
    Light,
    Plain,
    Shade,
}

const SMALLEST: i32 = 2;
const LARGEST: i32 = 10;

/// A hand's size, as the pixels across one finger and its line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Gauge(i32);

impl Gauge {
    /// The largest that fits in so many pixels, or else the smallest.
    pub(super) fn fitting(width: i32, height: i32) -> Self {
        let fits = |gauge: &Self| gauge.size().0 <= width && gauge.size().1 <= height;
        (SMALLEST..=LARGEST).map(Self).rfind(fits).unwrap_or(Self(SMALLEST))
    }

    pub(super) fn finger(self) -> i32 {
        self.0
    }

    pub(super) fn size(self) -> (i32, i32) {
        (poses::WIDTH * self.0 / 4 + 1, poses::HEIGHT * self.0 / 4 + i32::from(self.0 > SMALLEST))
    }
}

pub(super) struct Sprite {
    width: i32,
    inks: Vec<Option<Ink>>,
}

impl Sprite {
    pub(super) fn of(throw: Throw, gauge: Gauge) -> &'static Self {
        const SIZES: usize = LARGEST as usize + 1;
        static DRAWN: [[OnceLock<Sprite>; SIZES]; 5] = [const { [const { OnceLock::new() }; SIZES] }; 5];
        DRAWN[throw as usize % DRAWN.len()][gauge.0 as usize].get_or_init(|| {
            let (width, height) = gauge.size();
            let points = (0..width * height).map(|index| (index % width, index / width));
            let inks = if gauge.0 == SMALLEST {
                points.map(|(x, y)| miniatures::ink(throw, x, y)).collect()
            } else {
                let raster = Raster::new(throw, gauge);
                points.map(|(x, y)| raster.ink(x, y)).collect()
            };
            Self { width, inks }
        })
    }

    /// The first column repeats to the left, so the sleeve is as long as it needs to be.
    pub(super) fn ink(&self, x: i32, y: i32) -> Option<Ink> {
        *self.inks.get((y * self.width + x.max(0)) as usize).filter(|_| x < self.width)?
    }
}
