//! The `gradbench` program, through its standard input and output.

#![cfg(feature = "gradbench")]

use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

/// Waits for each reply before it sends the next message, as GradBench does.
struct Tool {
    process: Child,
    replies: BufReader<ChildStdout>,
}

impl Tool {
    fn start() -> Self {
        let mut process = Command::new(env!("CARGO_BIN_EXE_gradbench"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        Self { process, replies }
    }

    fn send_bytes(&mut self, line: &[u8]) -> Value {
        let messages = self.process.stdin.as_mut().unwrap();
        messages.write_all(&[line, b"\n"].concat()).unwrap();
        let mut reply = String::new();
        self.replies.read_line(&mut reply).unwrap();
        serde_json::from_str(&reply).expect("a line of JSON")
    }

    fn send(&mut self, message: Value) -> Value {
        self.send_bytes(message.to_string().as_bytes())
    }

    fn evaluate(&mut self, module: &str, function: &str, input: &Value) -> Value {
        let reply = self.send(json!({
            "id": 7, "kind": "evaluate", "module": module, "function": function, "input": input,
        }));
        assert_eq!(reply["id"], 7);
        reply
    }

    fn output(&mut self, module: &str, function: &str, input: &Value) -> Value {
        let mut reply = self.evaluate(module, function, input);
        assert_eq!(reply["success"], true, "{module} {function}: {reply}");
        reply["output"].take()
    }

    fn finish(mut self) {
        drop(self.process.stdin.take());
        assert!(self.process.wait().unwrap().success());
        assert_eq!(self.replies.lines().count(), 0);
    }
}

#[track_caller]
fn assert_refused(reply: &Value, reason: &str) {
    assert_eq!(reply["success"], false, "{reply}");
    assert!(reply["error"].as_str().unwrap().contains(reason), "{reply}");
}

fn is_near(got: &Value, want: &Value, tolerance: f64) -> bool {
    match (got, want) {
        (Value::Array(got), Value::Array(want)) => {
            got.len() == want.len() && got.iter().zip(want).all(|(g, w)| is_near(g, w, tolerance))
        }
        (Value::Object(got), Value::Object(want)) => {
            got.len() == want.len() && want.iter().all(|(key, w)| is_near(&got[key], w, tolerance))
        }
        _ => (got.as_f64().unwrap() - want.as_f64().unwrap()).abs() <= tolerance,
    }
}

/// A module, an input small enough to work out on paper, and each function's output.
type Example = (&'static str, Value, Vec<(&'static str, Value)>);

fn worked_examples() -> Vec<Example> {
    let (ln_2, ln_3) = (2_f64.ln(), 3_f64.ln());
    let by_camera = [
        [0, 2, 0, -1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, -6],
        [-2, 0, 0, 0, -1, 0, 0, 0, 1, 0, 0, 0, 1, 0, -8],
    ];
    let columns: Vec<usize> = (0..15).chain(0..15).chain([23]).collect();
    let rows: Vec<usize> = (0..20).map(|row| 15 * row).chain(300..=310).collect();
    vec![
        (
            "hello",
            json!(3.0),
            vec![("square", json!(9)), ("double", json!(6))],
        ),
        (
            "gmm",
            json!({"d": 1, "k": 1, "n": 1, "m": 0, "gamma": 1.0,
                   "x": [[2.0]], "alpha": [0.5], "mu": [[0.0]], "q": [[0.0]], "l": [[]]}),
            vec![
                (
                    "objective",
                    json!(-2.5 - ln_2 - 0.5 * std::f64::consts::TAU.ln()),
                ),
                (
                    "jacobian",
                    json!({"alpha": [0], "mu": [[2]], "q": [[-4]], "l": [[]]}),
                ),
            ],
        ),
        (
            "lstm",
            json!({"main_params": [[0, 0, 0, 0], [0, 0, 0, 0]], "extra_params": [[1], [1], [0]],
                   "state": [[0], [0]], "sequence": [[1], [1]]}),
            vec![
                ("objective", json!(ln_3)),
                (
                    "jacobian",
                    json!([0, 0, 0, 0, 0, 0, 0, -1.0 / 6.0, 0, 0, -2.0 / 3.0]),
                ),
            ],
        ),
        (
            "llsq",
            json!({"x": [1, 2], "n": 3}),
            vec![("primal", json!(2.5)), ("gradient", json!([3, 2]))],
        ),
        (
            "lse",
            json!({"x": [0, ln_2]}),
            vec![
                ("primal", json!(ln_3)),
                ("gradient", json!([1.0 / 3.0, 2.0 / 3.0])),
            ],
        ),
        (
            "ode",
            json!({"x": [3, 5], "s": 2}),
            vec![("primal", json!([6, 30])), ("gradient", json!([10, 6]))],
        ),
        (
            "det",
            json!({"A": [1, 2, 3, 4], "ell": 2}),
            vec![("primal", json!(-2)), ("gradient", json!([4, -3, -2, 1]))],
        ),
        (
            "ba",
            json!({"n": 1, "m": 1, "p": 10, "cam": [0, 0, 0, 0, 0, 0, 2, 0, 0, 0, 0],
                   "x": [0, 0, 2], "w": 1, "feat": [6, 8]}),
            vec![
                (
                    "objective",
                    json!({"reproj_error": {"elements": [-6, -8], "repeated": 10},
                           "w_err": {"element": 0, "repeated": 10}}),
                ),
                (
                    "jacobian",
                    json!({"rows": rows, "cols": columns,
                           "vals": ([by_camera.as_flattened(), &[-2]].concat())}),
                ),
            ],
        ),
        (
            "kmeans",
            json!({"points": [[0], [1], [10]], "centroids": [[1], [8]]}),
            vec![("cost", json!(5)), ("dir", json!([[0.5], [-2]]))],
        ),
    ]
}

#[test]
fn every_function_matches_a_closed_form() {
    let mut tool = Tool::start();
    for (module, input, outputs) in worked_examples() {
        let defined = tool.send(json!({"id": 1, "kind": "define", "module": module}));
        assert_eq!(defined, json!({"id": 1, "success": true}));
        for (function, want) in outputs {
            let got = tool.output(module, function, &input);
            assert!(is_near(&got, &want, 1e-12), "{module} {function}: {got}");
        }
    }
    tool.finish();
}

#[test]
fn nested_modes_agree() {
    let mut tool = Tool::start();
    let control = tool.output("particle", "ff", &json!({"w": 0.0}));
    assert!(!is_near(&control, &json!(0), 0.1), "the descent moves");
    for function in ["rr", "rf", "fr", "ff"] {
        let got = tool.output("particle", function, &json!({"w": 0.0}));
        assert!(is_near(&got, &control, 1e-6), "{function}: {got}");
        let got = tool.output("saddle", function, &json!({"start": [1.0, 1.0]}));
        assert!(
            is_near(&got, &json!([0, 0, 0, 0]), 1e-4),
            "{function}: {got}"
        );
    }
    tool.finish();
}

#[test]
fn other_kinds_get_their_id_alone() {
    let mut tool = Tool::start();
    for (id, kind) in [(json!(0), "start"), (json!("last"), "analysis")] {
        assert_eq!(
            tool.send(json!({"id": id, "kind": kind})),
            json!({"id": id})
        );
    }
    tool.finish();
}

#[test]
fn runs_repeat_until_both_minimums_are_met() {
    let mut tool = Tool::start();
    let mut nanoseconds = |input: Value| -> Vec<u64> {
        let reply = tool.evaluate("llsq", "gradient", &input);
        let timings = reply["timings"].as_array().unwrap();
        assert!(timings.iter().all(|timing| timing["name"] == "evaluate"));
        timings
            .iter()
            .map(|timing| timing["nanoseconds"].as_u64().unwrap())
            .collect()
    };
    assert_eq!(nanoseconds(json!({"x": [1], "n": 999})).len(), 1);
    assert_eq!(
        nanoseconds(json!({"x": [1], "n": 999, "min_runs": 0})).len(),
        1
    );
    assert_eq!(
        nanoseconds(json!({"x": [1], "n": 999, "min_runs": 5, "min_seconds": 0})).len(),
        5
    );
    let timings = nanoseconds(json!({"x": [1], "n": 999, "min_runs": 2, "min_seconds": 0.01}));
    assert!(timings.len() >= 2 && timings.iter().sum::<u64>() >= 10_000_000);
    tool.finish();
}

#[test]
fn bad_messages_are_refused() {
    let mut tool = Tool::start();
    for line in [&b"{\"id\": 1,"[..], b"\xff\xfe", &[b'['; 10_000]] {
        assert_refused(&tool.send_bytes(line), "not JSON");
    }
    for (message, reason) in [
        (json!([1]), "`kind`"),
        (json!({"id": 1}), "`kind`"),
        (json!({"id": 2, "kind": "define"}), "`module`"),
        (json!({"id": 3, "kind": "define", "module": "ht"}), "`ht`"),
        (
            json!({"id": 4, "kind": "evaluate", "module": "lse"}),
            "`function`",
        ),
        (
            json!({"id": 5, "kind": "evaluate", "module": "lse", "function": "dual"}),
            "`dual`",
        ),
        (
            json!({"id": 6, "kind": "evaluate", "module": "hello", "function": "square"}),
            "`input`",
        ),
    ] {
        let reply = tool.send(message.clone());
        assert_eq!(reply["id"], message["id"]);
        assert_refused(&reply, reason);
    }
    tool.finish();
}

#[test]
fn every_field_is_checked() {
    let mut tool = Tool::start();
    for (module, input, outputs) in worked_examples() {
        for field in input
            .as_object()
            .into_iter()
            .flat_map(|fields| fields.keys())
        {
            for bad in [json!(null), json!("1"), json!([]), json!([[1], [1, 2]])] {
                let mut input = input.clone();
                input[field] = bad;
                for (function, _) in &outputs {
                    assert_refused(
                        &tool.evaluate(module, function, &input),
                        &format!("`{field}`"),
                    );
                }
            }
        }
    }
    tool.finish();
}

#[test]
fn impossible_work_is_refused() {
    let mut tool = Tool::start();
    for (module, function, input, reason) in [
        (
            "det",
            "primal",
            json!({"A": [1, 2, 3], "ell": 2}),
            "4 numbers",
        ),
        (
            "det",
            "gradient",
            json!({"A": vec![1; 400], "ell": 20}),
            "`ell`",
        ),
        ("ba", "jacobian", json!({"p": 1e15}), "`p`"),
        ("ode", "gradient", json!({"x": [1], "s": 1e15}), "`s`"),
        ("llsq", "primal", json!({"x": [1], "n": 2.5}), "`n`"),
        (
            "lse",
            "primal",
            json!({"x": [1], "min_seconds": -1}),
            "`min_seconds`",
        ),
        (
            "lse",
            "primal",
            json!({"x": [1], "min_runs": -1}),
            "`min_runs`",
        ),
        ("hello", "square", json!(1e200), "infinity"),
        ("particle", "rr", json!({"w": 5.0}), "panicked"),
        ("saddle", "rr", json!({"start": [1e308, 1e308]}), "panicked"),
    ] {
        assert_refused(&tool.evaluate(module, function, &input), reason);
    }
    assert_eq!(tool.output("hello", "double", &json!(4)), 8.0);
    tool.finish();
}
