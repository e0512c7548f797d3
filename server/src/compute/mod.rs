//! Running work that needs much CPU time, such as self-play and a heavy bot's thinking, so that it
//! does not delay anyone's round.

mod queues;
pub(crate) mod self_play;

pub(crate) use queues::HeavyQueue;
