//! Speaks GradBench's protocol on standard input and output.

use std::io::{self, BufWriter};

fn main() -> io::Result<()> {
    benchmarks::protocol::serve(io::stdin().lock(), BufWriter::new(io::stdout().lock()))
}
