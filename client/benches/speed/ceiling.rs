//! The ceiling of a self-play kernel: its speed if the CPU did nothing but the kernel's operations,
//! each as fast as a bare xor of the same width.
#![allow(unsafe_code)]

use std::time::{Duration, Instant};

use rps_core::self_play::Kernel;

use crate::options::sized;

/// On average, nine of a word's sixteen nibbles are games.
const GAMES_PER_WORD: f64 = 9.0;
/// How many registers are xored in turn, each on a chain of its own. A CPU needs as many chains as
/// its logic units times their latency, which is eight on Zen 5 and on Neoverse V2.
const CHAINS: u64 = 12;
/// How many times the loop's body repeats the chains, which makes its own counting negligible.
const REPEATS: u64 = 16;
/// How many times the loop runs between two looks at the clock.
const ITERATIONS: u64 = 20_000;

/// Runs `ITERATIONS * REPEATS * CHAINS` xors. In `$xor`, `\chain` stands for each of `$chains`. The
/// loop is assembly, so the compiler can neither fold nor reorder it.
macro_rules! xor_loop {
    ($xor:literal, $chains:literal, $($clobbers:tt)*) => {
        for _ in 0..ITERATIONS {
            std::arch::asm!(
                ".rept {repeats}",
                concat!(".irp chain, ", $chains),
                $xor,
                ".endr",
                ".endr",
                repeats = const REPEATS,
                $($clobbers)*,
                options(nomem, nostack),
            );
        }
    };
}

/// Measures a kernel's ceiling on one core, in billions of games a second.
pub(crate) fn speed(kernel: Kernel) -> f64 {
    let duration = Duration::from_millis(sized(500, 20));
    let started = Instant::now();
    let mut xors = 0;
    while started.elapsed() < duration {
        run_xors(kernel);
        xors += ITERATIONS * REPEATS * CHAINS;
    }
    let xors_per_second = xors as f64 / started.elapsed().as_secs_f64();
    let steps_per_second = xors_per_second / f64::from(kernel.operations_per_step());
    steps_per_second * kernel.lanes() as f64 * GAMES_PER_WORD / 1e9
}

#[cfg(target_arch = "x86_64")]
fn run_xors(kernel: Kernel) {
    // SAFETY: a `Kernel` exists only if the CPU has registers of its width. The instructions touch
    // no memory, and write only registers that are declared.
    unsafe {
        match kernel.lanes() {
            512 => xor_loop!(
                r"vpxord zmm\chain, zmm\chain, zmm15",
                "0,1,2,3,4,5,6,7,8,9,10,11",
                clobber_abi("sysv64")
            ),
            256 => xor_loop!(
                r"vpxor ymm\chain, ymm\chain, ymm15",
                "0,1,2,3,4,5,6,7,8,9,10,11",
                clobber_abi("sysv64")
            ),
            _ => xor_loop!(
                r"xor \chain, rsp",
                "rax,rcx,rdx,rsi,rdi,r8,r9,r10,r11,r12,r13,r14",
                out("r12") _, out("r13") _, out("r14") _, clobber_abi("sysv64")
            ),
        }
        if kernel.lanes() > 64 {
            // Wide registers that are left in use slow down the SSE code that follows.
            std::arch::asm!("vzeroupper", clobber_abi("sysv64"));
        }
    }
}

#[cfg(target_arch = "aarch64")]
fn run_xors(kernel: Kernel) {
    // SAFETY: a `Kernel` exists only if the CPU has registers of its width. The instructions touch
    // no memory, and write only registers that are declared.
    unsafe {
        match kernel.lanes() {
            128 => xor_loop!(
                r"eor.16b v\chain, v\chain, v31",
                "16,17,18,19,20,21,22,23,24,25,26,27",
                clobber_abi("C")
            ),
            _ => xor_loop!(
                r"eor x\chain, x\chain, x15",
                "0,1,2,3,4,5,6,7,8,9,10,11",
                clobber_abi("C")
            ),
        }
    }
}
