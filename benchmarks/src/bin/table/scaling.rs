//! How time and memory grow with ten times the work.

use crate::layout::{Table, figure, kibibytes, milliseconds};
use benchmarks::Outcome;
use benchmarks::memory::peak_bytes;
use benchmarks::problem::{Scale, Workload};
use benchmarks::timing::best_seconds;
use std::hint::black_box;

pub fn print(workloads: &[&Workload]) -> Outcome {
    let table = Table::begin(
        "Ten times the work",
        [
            "plain ms",
            "growth",
            "gradient ms",
            "growth",
            "plain KiB",
            "growth",
            "gradient KiB",
            "growth",
        ],
    );
    for workload in workloads {
        let [usual, large] = [Scale::Usual, Scale::Tenfold].map(workload.build);
        for problem in [&usual, &large] {
            problem
                .check_against_differences()
                .map_err(|why| format!("{}: {why}", workload.name))?;
        }
        let calls: [&(dyn Fn() + Sync); 4] = [
            &|| _ = black_box(usual.plain()),
            &|| _ = black_box(large.plain()),
            &|| usual.differentiate(),
            &|| large.differentiate(),
        ];
        let seconds = best_seconds(calls.map(|call| call as &dyn Fn()));
        let bytes = calls.map(peak_bytes);
        table.row(
            workload.name,
            [
                milliseconds(seconds[1]),
                figure(seconds[1] / seconds[0]),
                milliseconds(seconds[3]),
                figure(seconds[3] / seconds[2]),
                kibibytes(bytes[1]),
                figure(bytes[1] as f64 / bytes[0] as f64),
                kibibytes(bytes[3]),
                figure(bytes[3] as f64 / bytes[2] as f64),
            ],
        );
    }
    Ok(())
}
