//! The lists of the programs in `tests/programs/`, `tests/fields/` and `tests/language/`.
//!
//! Each has a function `f` and a point `X`, and is of one of three kinds:
//! - `smooth`: finite differences give its first and second derivatives;
//! - `kinked`: they give only the first;
//! - `stated`: they give neither, and the program states its gradient as `GRAD`.
//!
//! One that is marked `#[general]` has no fast path. Every other must keep its own.
//!
//! The including test defines `judge!(module, kind)`, which makes the tests of one program.

macro_rules! expected_gradient {
    ($program:ident, stated) => {
        $program::GRAD.to_vec()
    };
    ($program:ident, $kind:ident) => {
        crate::support::numeric_gradient($program::f, $program::X)
    };
}

macro_rules! programs {
    ($folder:ident at $path:literal: $($(#[$general:ident])? $name:ident: $kind:ident,)*) => {
        // The programs keep their authors' style: that is what they test.
        #[allow(dead_code, clippy::all)]
        #[path = $path]
        mod $folder {
            $(pub mod $name;)*
        }

        $(mod $name {
            use super::$folder::$name as program;

            judge!(program, $kind);

            #[cfg(not(debug_assertions))]
            #[test]
            fn path() {
                let outcome = program::f::FAST_PATH;
                crate::support::assert_no_bug(outcome);
                let marks: &[&str] = &[$(stringify!($general))?];
                assert_eq!(outcome.is_err(), marks == ["general"], "{outcome:?}");
            }
        })*

        #[test]
        fn $folder() {
            let listed = [$(concat!(stringify!($name), ".rs")),*];
            for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/", $path)).unwrap() {
                let file = entry.unwrap().file_name();
                assert!(listed.iter().any(|name| file == *name), "{file:?} is not listed");
            }
        }
    };
}

programs! {
    everyday at "../programs":
    adaptive_quadrature: smooth,
    argmax_margin: smooth,
    black_scholes_straddle: smooth,
    camera_reprojection: smooth,
    causal_attention: smooth,
    cholesky_log_det: smooth,
    closure_arguments: smooth,
    closures_with_captures: smooth,
    compound_assignment: smooth,
    conjugate_gradient: smooth,
    const_generic_matrices: smooth,
    destructuring_assignment: smooth,
    discarded_nan: smooth,
    dynamic_time_warping: smooth,
    early_return_in_loop: smooth,
    enum_payloads: smooth,
    float_loop_counter: smooth,
    garch_likelihood: smooth,
    gaussian_elimination_pivoting: smooth,
    gaussian_mixture_likelihood: smooth,
    generic_float: smooth,
    grid_with_index_impl: smooth,
    heat_stencil: smooth,
    hermite_spline_lookup: smooth,
    hmm_forward: smooth,
    integer_casts: smooth,
    iterator_selection: smooth,
    kalman_filter_likelihood: smooth,
    kepler_newton: smooth,
    kinks_at_zero: stated,
    labelled_loops: smooth,
    lennard_jones_periodic: smooth,
    match_with_guards: smooth,
    mixed_precision_casts: stated,
    module_paths: smooth,
    monte_carlo_asian_option: smooth,
    multilayer_perceptron: smooth,
    mutual_recursion: smooth,
    n_body_leapfrog: smooth,
    names_like_generated_code: smooth,
    out_parameters: smooth,
    overlapping_views: smooth,
    perfect_fit: smooth,
    pid_tuning: smooth,
    polynomial_at_zero: smooth,
    power_with_zero_base: stated,
    product_with_zero: smooth,
    quaternion_arm: smooth,
    ray_sphere_shading: smooth,
    reference_chosen_by_branch: smooth,
    repeated_indices: smooth,
    result_question_mark: smooth,
    shadowing_and_scopes: smooth,
    #[general] side_effects_run_once: smooth,
    sinkhorn_distance: smooth,
    sir_epidemic_rk4: smooth,
    slice_copy_and_fill: smooth,
    softmax_regression: smooth,
    sorted_quantiles: smooth,
    split_at_mut_butterfly: smooth,
    spring_mesh_energy: smooth,
    squared_norm_at_origin: kinked,
    #[general] std_macros: smooth,
    stop_gradient: stated,
    thomas_algorithm: smooth,
    tied_maximum: stated,
    trait_dispatch: smooth,
    vec3_operators: smooth,
    vec_as_stack: smooth,
    windows_and_scan: smooth,
    yield_curve_bootstrap: smooth,
}

programs! {
    fields at "../fields":
    biquad_equaliser: smooth,
    call_centre_queues: smooth,
    colour_difference: smooth,
    cox_partial_likelihood: smooth,
    drug_dosing: smooth,
    fish_stock: smooth,
    flash_distillation: smooth,
    great_circle_route: smooth,
    grey_atmosphere: smooth,
    household_savings: smooth,
    image_edges: smooth,
    ladder_filter_response: smooth,
    lens_ray_trace: smooth,
    life_annuity: smooth,
    page_rank: smooth,
    parity_check_decoder: smooth,
    #[general] phylogenetic_likelihood: smooth,
    polygon_clipping: smooth,
    quantal_response: smooth,
    river_routing: smooth,
    rocket_staging: smooth,
    seismic_first_arrival: smooth,
    #[general] spectral_line_fit: smooth,
    spiking_neuron: smooth,
    supernova_distances: smooth,
    tennis_match_odds: smooth,
    traffic_platoon: smooth,
    truss_compliance: smooth,
}

programs! {
    language at "../language":
    #[general] associated_types: smooth,
    #[general] arrays_of_a_slice: smooth,
    associated_values: smooth,
    borrowed_chunks: smooth,
    builders: smooth,
    chosen_among_constants: smooth,
    #[general] chunks_at_the_ends: smooth,
    #[general] closures_in_closures: smooth,
    #[general] combined_methods: smooth,
    constant_tables: smooth,
    constants_beside_inputs: smooth,
    constants_without_ceremony: smooth,
    consumed_receivers: smooth,
    #[general] durations: smooth,
    emptied_while_summed: smooth,
    errors_that_report: smooth,
    #[general] evaluation_order: smooth,
    #[general] expression_tree: smooth,
    #[general] filled_before_use: smooth,
    flat_matrix: smooth,
    #[general] function_pointers: smooth,
    generator_in_and_out: smooth,
    generic_numbers: smooth,
    #[general] generic_operators: smooth,
    #[general] getters: smooth,
    hidden_lifetimes: smooth,
    iterator_parameters: smooth,
    #[general] keyed_by_text: smooth,
    #[general] lazy_iterators: smooth,
    #[general] lent_iterators: smooth,
    #[general] local_closures: smooth,
    #[general] loops_over_temporaries: smooth,
    #[general] macros_and_scopes: smooth,
    #[general] maps: smooth,
    mathematical_names: smooth,
    misleading_names: smooth,
    moving_slice: smooth,
    named_like_modules: smooth,
    #[general] objects_in_place: smooth,
    #[general] objects_with_derivatives: smooth,
    operator_shapes: smooth,
    #[general] optional_arguments: smooth,
    #[general] optional_borrows: smooth,
    own_collections: smooth,
    #[general] own_conversions: smooth,
    own_iter_method: smooth,
    #[general] own_macros: smooth,
    own_methods_named_like_std: smooth,
    provided_loops: smooth,
    published_generics: smooth,
    #[general] rearranged: smooth,
    #[general] repointed: smooth,
    right_hand_side: smooth,
    running_index: smooth,
    scratch_carries_over: smooth,
    #[general] shared_views: smooth,
    single_precision: smooth,
    #[general] skipped_fields: smooth,
    #[general] skipped_methods: smooth,
    #[general] static_keys: smooth,
    slice_extensions: smooth,
    #[general] stopping_rules: smooth,
    #[general] traded_buffers: smooth,
    trait_named_like_a_parameter: smooth,
    trait_receivers: smooth,
    types_without_floats: smooth,
    unused_bounds: smooth,
}
