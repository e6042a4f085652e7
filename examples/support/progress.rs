//! A progress bar.

use std::io::{self, IsTerminal};

/// Where the output is no terminal, only the last step shows.
pub fn show_progress(step: usize, steps: usize, loss: f32) {
    if step == steps || step.is_multiple_of(steps.div_ceil(100)) && io::stderr().is_terminal() {
        let (bar, end) = (
            "#".repeat(40 * step / steps),
            if step == steps { "\n" } else { "" },
        );
        eprint!("\r[{bar:40}] step {step}/{steps}, loss {loss:.3}{end}");
    }
}
