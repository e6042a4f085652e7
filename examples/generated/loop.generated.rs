fn __reverse(w: &[f64], xs: &[f64], ys: &[f64], __call: Call) -> (f64, Pullback) {
    // Forward sweep
    let mut tape_k1 = Buffer::new();
    let mut total = 0.0;
    for (x, y) in xs.iter().zip(ys.into_iter()) {
        let x_1 = *x;
        let error = w[0] * x_1 + w[1] - *y;
        total += error * error;
        tape_k1.push((x_1, error));
    }
    let result: f64 = total;

    // Backward sweep
    let __pullback = Pullback::new(
        __ports,
        move |d_result: f64, (d_w, _, _), _| {
            let mut d_total: f64 = 0.0;
            // 11: total
            d_total += d_result;
            // 7: for (x, y) in xs.iter().zip(ys) {
            for &(x_1, error) in backwards(&tape_k1[..]) {
                let mut d_error: f64 = 0.0;
                // 9: total += error * error;
                d_error += chain(d_total, error);
                d_error += chain(d_total, error);
                // 8: let error = w[0] * x + w[1] - y;
                d_w[1] += d_error;
                d_w[0] += chain(d_error, x_1);
            }
        },
    );
    (result, __pullback)
}
