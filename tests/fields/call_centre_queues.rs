//! Operations research: Erlang's delay formula per team, with results collected and partitioned.
use differentiate::prelude::*;

pub const X: &[f64] = &[2.4, 1.1, 3.3, 0.9];

#[differentiate]
fn mean_wait(arrivals: f64, service: f64, agents: u8) -> Result<f64, String> {
    let load = arrivals / service;
    let servers = f64::from(agents);
    if load >= servers {
        return Err(format!("{agents} agents cannot keep up"));
    }
    let blocking = (1..=agents).fold(1.0, |b, k| load * b / (k as f64 + load * b));
    let delayed = servers * blocking / (servers - load * (1.0 - blocking));
    Ok(delayed / (servers * service - arrivals))
}

#[differentiate]
fn staffing_cost(arrivals: &[f64], service: f64, agents: &[u8]) -> Result<f64, String> {
    let waits = arrivals
        .iter()
        .zip(agents)
        .map(|(&rate, &n)| mean_wait(rate, service, n))
        .collect::<Result<Vec<_>, _>>()?;
    let (slow, fast): (Vec<f64>, Vec<f64>) = waits.into_iter().partition(|&wait| wait > 0.3);
    Ok(slow.iter().map(|wait| wait * wait).sum::<f64>() + 0.1 * fast.iter().sum::<f64>())
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let (&service, arrivals) = x.split_last().unwrap();
    staffing_cost(arrivals, service, &[2, 2, 3])
        .or_else(|_| staffing_cost(arrivals, service, &[4, 3, 5]))
        .map(f64::sqrt)
        .unwrap_or(f64::INFINITY)
}
