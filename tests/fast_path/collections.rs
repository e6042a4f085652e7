//! Std's maps, sets and queues, and texts as their keys.

use std::collections::*;
use std::sync::LazyLock;

use crate::numbers;
use crate::support::{assert_close, assert_same, numeric_gradient};
use differentiate::prelude::*;

#[differentiate]
fn queued(x: &[f64]) -> f64 {
    let mut queue: VecDeque<f64> = VecDeque::new();
    let mut total = 0.0;
    for (k, &own) in x.iter().enumerate() {
        queue.push_back(own * own);
        if k % 3 == 0 {
            queue.push_front(own.sin());
        }
        if k % 2 == 1 {
            total += queue.pop_front().unwrap_or(0.0) * own;
        }
        if k % 5 == 4 {
            total -= queue.pop_back().unwrap().powi(2);
        }
        let middle = queue.len() / 2;
        queue[middle] *= own;
        total += queue.front().unwrap() * queue.back().unwrap();
    }
    let ranked = queue.iter().enumerate().map(|(k, own)| k as f64 * own);
    total + ranked.sum::<f64>()
}

#[derive(Differentiable)]
struct Delay {
    line: VecDeque<f64>,
}

#[differentiate]
fn delayed(x: &[f64]) -> f64 {
    let mut delays = Vec::new();
    for lag in 1..4 {
        let line = x[..lag].iter().copied().collect();
        delays.push(Delay { line });
    }
    let mut signal = 0.0;
    for own in x {
        for delay in &mut delays {
            delay.line.push_back(signal + own);
            signal = delay.line.pop_front().unwrap().tanh();
        }
    }
    signal
}

#[test]
fn queues() {
    judge!(queued, numbers());
    judge!(delayed, numbers());
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Differentiable)]
enum Side {
    Left = 5,
    Right = 2,
}

#[differentiate]
fn grouped(x: &[f64]) -> f64 {
    let mut sums: HashMap<(i32, bool), f64> = HashMap::new();
    let mut total = 0.0;
    for (k, &own) in x.iter().enumerate() {
        let key = ((k * k % 23) as i32 - 11, k % 2 == 0);
        *sums.entry(key).or_default() += own;
        total += sums[&key].ln() * sums.get(&(3, true)).copied().unwrap_or(0.5);
        if let Some(old) = sums.insert((k as i32 / 4, false), own.cos()) {
            total += old * own;
        }
    }
    total + sums.values().map(|own| own * own).sum::<f64>()
}

#[differentiate]
fn in_order(x: &[f64]) -> f64 {
    let pairs = x.iter().enumerate().map(|(k, &own)| (k * 7 % 19, own));
    let by_rank: BTreeMap<usize, f64> = pairs.collect();
    let mut by_side: BTreeMap<Side, f64> = BTreeMap::new();
    let mut state = 0.0;
    for (&rank, own) in &by_rank {
        state = 0.9 * state + own;
        let side = if rank < 8 { Side::Left } else { Side::Right };
        by_side
            .entry(side)
            .and_modify(|sum| *sum += state)
            .or_insert(state * state);
    }
    by_side
        .values()
        .fold(1.0_f64, |folded, own| folded.sqrt() + own)
}

#[differentiate]
fn once_each(x: &[f64]) -> f64 {
    let (mut seen, mut sorted) = (HashSet::new(), BTreeSet::new());
    let mut total = 0.0;
    for (k, own) in x.iter().enumerate() {
        if seen.insert(k * k % 29) && !seen.contains(&(k + 1)) {
            total += own * own;
            sorted.insert(k * 5 % 37);
        }
    }
    sorted.iter().fold(total, |total, &k| total.sqrt() * x[k])
}

#[test]
fn maps_and_sets_of_its_own() {
    judge!(grouped, numbers());
    judge!(in_order, numbers());
    judge!(once_each, numbers());
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Site(u64);

#[derive(Clone)]
struct Sample {
    name: String,
    site: Site,
    side: Side,
}

#[derive(Clone)]
struct Study {
    samples: Vec<Sample>,
    positions: HashMap<String, usize>,
    curves: HashMap<Site, Vec<f64>>,
    gains: BTreeMap<Side, f64>,
    excluded: HashSet<(usize, i8)>,
    recent: VecDeque<f64>,
}

static UNITS: LazyLock<HashMap<&str, f64>> = LazyLock::new(|| [("a", 2.0), ("\"b\"", 3.0)].into());

fn study() -> Study {
    let sample = |k: u64| Sample {
        name: format!("n{}", k % 7),
        site: Site(k % 4 + (1 << 20)),
        side: if k % 3 == 1 { Side::Left } else { Side::Right },
    };
    let mut recent = VecDeque::from([0.3, 0.4, 0.5]);
    recent.push_front(0.2);
    Study {
        samples: (0..21).map(sample).collect(),
        positions: (0..7).map(|k| (format!("n{k}"), 5 * k)).collect(),
        curves: (0..3)
            .map(|k| (sample(k).site, vec![0.5; k as usize + 1]))
            .collect(),
        gains: [(Side::Left, 1.5), (Side::Right, 0.25)].into(),
        excluded: [(2, -1), (9, -1), (4, 1)].into(),
        recent,
    }
}

#[differentiate(wrt(x))]
fn surveyed(x: &[f64], study: &Study) -> f64 {
    let mut total = UNITS["\"b\""] * x[study.positions["n2"]];
    for (k, sample) in study.samples.iter().enumerate() {
        if study.excluded.contains(&(k, -1)) || sample.name == "n3" {
            continue;
        }
        let own = x[study.positions[&sample.name]] * study.gains[&sample.side];
        total += match study.curves.get(&sample.site) {
            Some(curve) => curve.iter().zip(x).map(|(a, b)| a * b * own).sum(),
            None if study.positions.contains_key("none") => 0.0,
            None => own.sin(),
        };
    }
    for (side, gain) in &study.gains {
        total = total.sqrt() * gain + x[*side as usize];
    }
    let lengths = study.curves.values().map(|curve| curve[0] * x[curve.len()]);
    let recent = study.recent.iter().zip(x).map(|(a, b)| a * b * b);
    total + lengths.sum::<f64>() + recent.sum::<f64>() * study.recent[0]
}

#[test]
fn the_callers_collections() {
    let (x, study) = (numbers(), study());
    assert_fast!(surveyed);
    let value = surveyed(&x, &study);
    let gradient = numeric_gradient(|x| surveyed(x, &study), &x);
    assert_same(&[surveyed::value_and_grad(&x, &study).0], &[value]);
    assert_close(&surveyed::grad(&x, &study), &gradient);
    #[cfg(not(debug_assertions))]
    assert!(surveyed::__fast_gradient(&&x[..], &&study, &mut vec![0.0; 37]).is_some());
}

#[differentiate(wrt(x))]
fn reacted(x: &[f64], reactions: &[BTreeMap<String, i32>], study: &Study) -> f64 {
    let rate = |orders: &BTreeMap<String, i32>| {
        let mut rate = orders.len() as f64;
        for (name, &order) in orders {
            rate = rate.sqrt() * x[study.positions[name]].powi(order);
        }
        rate
    };
    reactions.iter().map(rate).sum()
}

#[test]
fn maps_inside_a_sequence() {
    let (x, study) = (numbers(), study());
    let orders = |count: i32| (0..count % 5).map(|k| (format!("n{k}"), k - 1)).collect();
    let reactions = Vec::from_iter((0..19).map(orders));
    assert_fast!(reacted);
    let gradient = numeric_gradient(|x| reacted(x, &reactions, &study), &x);
    assert_close(&reacted::grad(&x, &reactions, &study), &gradient);
}

#[differentiate(wrt(x))]
fn ignores_them(x: &[f64], studies: Vec<Study>) -> f64 {
    x[..studies[0].samples.len()]
        .iter()
        .map(|own| own * own)
        .sum()
}

#[differentiate(wrt(x))]
fn overwrites(x: &[f64], mut weights: HashMap<usize, usize>) -> f64 {
    weights.insert(1, 7);
    x.iter().map(|own| own * weights[&1] as f64).sum()
}

#[test]
fn a_copy_of_the_callers_map_is_not_taken_for_it() {
    assert_fast!(ignores_them);
    assert_eq!(ignores_them::grad(&[2.0; 21], vec![study()]), [4.0; 21]);
    assert_eq!(overwrites::grad(&[2.0], [(1, 3)].into()), [7.0]);
}

#[differentiate(wrt(x))]
fn by_borrowed_name(x: f64, name: &String, gains: &HashMap<&String, f64>) -> f64 {
    x * gains[name]
}

#[test]
fn a_key_that_does_not_borrow_as_a_str() {
    let name = "a".to_owned();
    assert_eq!(
        by_borrowed_name::grad(3.0, &name, &[(&name, 2.0)].into()),
        2.0
    );
}

#[derive(Clone, Copy, Differentiable)]
struct Parity(usize);

impl PartialEq for Parity {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Parity {}

impl PartialOrd for Parity {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Parity {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        (self.0 % 2).cmp(&(other.0 % 2))
    }
}

#[differentiate]
fn last_of_each_parity(x: &[f64]) -> f64 {
    let mut last: BTreeMap<Parity, f64> = BTreeMap::new();
    for (k, &own) in x.iter().enumerate() {
        last.insert(Parity(k), own);
    }
    last.values().sum()
}

#[test]
fn a_key_with_an_order_of_its_own() {
    assert_eq!(last_of_each_parity::grad(&[1.0; 4]), [0.0, 0.0, 1.0, 1.0]);
}

mod private {
    #[derive(Clone, Copy)]
    pub struct Reading {
        pub at: usize,
        pub level: f64,
    }

    #[derive(Clone, Copy)]
    pub struct Taps([f64; 40]);

    pub struct Filter(Taps);

    pub const FILTER: Filter = Filter(Taps([2.0; 40]));

    impl Filter {
        pub fn taps(&self) -> Taps {
            self.0
        }
    }

    impl Taps {
        pub fn all(&self) -> &[f64] {
            &self.0
        }
    }

    pub struct Log {
        readings: Vec<Reading>,
        levels: Vec<f64>,
        latest: Reading,
    }

    impl Log {
        pub fn new() -> Log {
            let readings = Vec::from_iter((0..19).map(|k| Reading {
                at: 2 * k,
                level: k as f64,
            }));
            let levels = readings.iter().map(|own| own.level).collect();
            Log {
                latest: readings[18],
                readings,
                levels,
            }
        }

        pub fn iter(&self) -> impl Iterator<Item = &Reading> {
            self.readings.iter()
        }

        pub fn levels(&self) -> impl Iterator<Item = &f64> {
            self.levels.iter()
        }

        pub fn latest(&self) -> Reading {
            self.latest
        }
    }
}

#[differentiate(wrt(x))]
fn logged(x: &[f64], log: &private::Log) -> f64 {
    let mut total = log.latest().level * x[log.latest().at];
    for reading in log.iter() {
        total += (x[reading.at] - reading.level).powi(2);
    }
    for (own, level) in x.iter().zip(log.levels()) {
        total += own.sin() * level;
    }
    total
}

#[test]
fn private_fields_behind_accessors() {
    let (x, log) = (numbers(), private::Log::new());
    assert_fast!(logged);
    let gradient = numeric_gradient(|x| logged(x, &log), &x);
    assert_close(&logged::grad(&x, &log), &gradient);
}

#[differentiate(wrt(x))]
fn spelled(x: &[f64], word: &str) -> f64 {
    let letters: f64 = word
        .bytes()
        .map(|letter| x[usize::from(letter - b'a')].powi(2))
        .sum();
    letters * x["ab".len()] * f64::from(word.as_bytes()[0])
}

#[test]
fn the_bytes_of_a_text() {
    assert_fast!(spelled);
    let gradient = numeric_gradient(|x| spelled(x, "differentiate"), &numbers());
    assert_close(&spelled::grad(&numbers(), "differentiate"), &gradient);
}

#[differentiate(wrt(x))]
fn filtered(x: &[f64], filter: &private::Filter) -> f64 {
    let taps = filter.taps();
    x.iter().zip(taps.all()).map(|(own, tap)| own * tap).sum()
}

#[test]
fn an_accessor_of_a_copy() {
    assert_eq!(filtered::grad(&[3.0], &private::FILTER), [2.0]);
}

#[derive(Differentiable)]
struct Cumulative(Vec<f64>);

#[differentiate]
impl FromIterator<f64> for Cumulative {
    fn from_iter<I: IntoIterator<Item = f64>>(items: I) -> Self {
        let (mut sums, mut sum) = (Vec::new(), 0.0);
        for item in items {
            sum += item;
            sums.push(sum);
        }
        Cumulative(sums)
    }
}

#[differentiate]
fn accumulated(x: &[f64]) -> f64 {
    let sums: Cumulative = x.iter().map(|own| own * own).collect();
    sums.0.iter().map(|own| own.ln()).sum()
}

#[test]
fn a_collection_of_the_crates() {
    judge!(accumulated, numbers());
}
