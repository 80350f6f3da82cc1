#include "common/config/options.h"

// clang-format off
#define FIELD(field) #field, offsetof(hmp_config, field)
#define DISTURBANCE(field) #field, offsetof(hmp_config, disturbances.field)
#define INT(min, max) HMP_OPTION_INT, .low = (min), .high = (max)
#define INT64(min, max) HMP_OPTION_INT64, .low = (min), .high = (max)
#define REAL(min, max) HMP_OPTION_REAL, .low = (min), .high = (max)
#define BOOL HMP_OPTION_BOOL, .low = 0
#define CHOICE(names) HMP_OPTION_CHOICE, .choices = (names)
#define WIDTHS(least_layers) HMP_OPTION_WIDTHS, .low = (least_layers), .high = HMP_MAX_DEPTH
#define DEFAULT(text) .initial = (text)
#define FIXED_IF_DETERMINISTIC .permanence = HMP_FIXED_IF_DETERMINISTIC
#define FIXED .permanence = HMP_FIXED_FOR_RUN
#define SHAPE .permanence = HMP_SHAPES_NETWORKS

// Ranges that a run's setting shares with a component's.
#define INIT REAL(1e-4, 100)
#define BINS INT(2, HMP_MAX_BINS)
#define TOLERANCE REAL(1e-3, 0.5)
#define RATE REAL(0, 1)
#define BOUND REAL(1e-9, 1000)
#define NATS REAL(0, 100), .keyword = "unlimited"
#define BONUS REAL(0, 100)

static const char *const NORMED_LAYERS[] = {"first", "all", NULL};
static const char *const FROZEN[] = {"none", "second", "both", NULL};

const hmp_option hmp_options[] = {
  {FIELD(task), HMP_OPTION_NAME, DEFAULT(""), "A built-in task or a task file; the command line's TASK replaces it.", FIXED},
  {FIELD(seed), INT64(0, 9e15), DEFAULT("0"), "Seeds the networks, the actors and the replay.", FIXED},
  {FIELD(steps), INT64(1, 9e15), .keyword = "unlimited", DEFAULT("1000000"),
   "Stop after this many of the task's control steps. Unless you set it, a time limit or a goal lifts it."},
  {FIELD(max_seconds), REAL(0, 1e9), .keyword = "unlimited", DEFAULT("unlimited"),
   "Stop after this long. Given to `hmp resume`, it counts from then."},
  {FIELD(stop_at_return), REAL(-1e12, 1e12), .keyword = "none", DEFAULT("none"),
   "Stop once the mean of at least five greedy episodes reaches this."},
  {FIELD(stop_at_success), REAL(0, 1), .keyword = "none", DEFAULT("none"),
   "Stop once this share of greedy episodes succeeds, in a task that defines success."},
  {FIELD(actors), INT(0, HMP_MAX_ACTORS), .keyword = "auto", DEFAULT("auto"),
   "Actor processes on this machine, besides the evaluator. auto: one a core, up to 4.", FIXED_IF_DETERMINISTIC},
  {FIELD(threads), INT(1, 256), .keyword = "auto", DEFAULT("auto"),
   "The learner's threads. auto: one a core, up to 8, or up to 32 for large batches."},
  {FIELD(environments), INT(1, HMP_LANES), DEFAULT("12"), "Environments that each actor steps.", FIXED_IF_DETERMINISTIC},
  {FIELD(steady_share), REAL(0, 1), DEFAULT("0.25"), "The share of an actor's environments that explore with steady noise."},
  {FIELD(steady_noise), REAL(1, 1000), DEFAULT("70"), "Decisions for which those keep a dimension's noise, on average."},
  {FIELD(restart_after), REAL(2, 1e12), .keyword = "none", DEFAULT("350"),
   "Actors also cut episodes short at random, after this many steps on average, to see more starts."},
  {FIELD(deterministic), BOOL, DEFAULT("false"),
   "Run all roles in one process, with the same bits for the same seed, binary and CPU.", FIXED},
  {FIELD(checkpoint_seconds), REAL(0.01, 30), DEFAULT("5"), "Seconds between checkpoints."},
  {FIELD(eval_every), INT64(1, 9e15), .keyword = "auto", DEFAULT("auto"),
   "Control steps between evaluations. auto: half of those so far, from 20k (100k with a goal) to 200k."},
  {FIELD(eval_episodes), INT(1, 10000), DEFAULT("5"), "Greedy episodes in an evaluation."},

  {DISTURBANCE(control_frequency), REAL(0.01, 1), DEFAULT("1"),
   "A factor on the task's control frequency. A step then spans several of the task's own, and sums their rewards.", FIXED},
  {DISTURBANCE(action_delay), INT(0, 1000), DEFAULT("0"), "Steps that an action takes to arrive.", FIXED},
  {DISTURBANCE(observation_delay), INT(0, 1000), DEFAULT("0"), "Steps that an observation takes to arrive.", FIXED},
  {DISTURBANCE(observation_noise), REAL(0, 1e6), DEFAULT("0"), "The std of Gaussian noise on each observed value.", FIXED},
  {DISTURBANCE(stuck_probability), REAL(0, 1), DEFAULT("0"), "The chance, at each step, that a sensor sticks at its last reading.", FIXED},
  {DISTURBANCE(stuck_steps), INT(1, 1e6), DEFAULT("1"), "For how long it does.", FIXED},
  {DISTURBANCE(drop_probability), REAL(0, 1), DEFAULT("0"), "The chance, at each step, that a sensor drops out and reads 0.", FIXED},
  {DISTURBANCE(drop_steps), INT(1, 1e6), DEFAULT("1"), "For how long it does.", FIXED},

  {FIELD(policy), HMP_OPTION_MIXTURE, DEFAULT("nkcd"),
   "A list of components, or one of nkcd, gaussian, kumaraswamy, categorical, discrete_gaussian, rhpo, narrow_bang_bang, random, state_free, adversarial, adversarial_fixed and ddpg.", SHAPE},
  {FIELD(torso), WIDTHS(0), DEFAULT("[64, 48]"), "Layers that the selector and the heads share.", SHAPE},
  {FIELD(selector), WIDTHS(0), DEFAULT("[16]"), "The selector's hidden layers.", SHAPE},
  {FIELD(head), WIDTHS(0), DEFAULT("[]"), "Each component's hidden layers.", SHAPE},
  {FIELD(activation), CHOICE(hmp_activation_names), DEFAULT("relu"), "Of every hidden layer.", SHAPE},
  {FIELD(policy_layer_norm), BOOL, DEFAULT("true"), "Layer norm after the torso's first layer.", SHAPE},
  {FIELD(init_std), INIT, DEFAULT("1"), "The starting std of Gaussians, discrete or not.", SHAPE},
  {FIELD(init_kumaraswamy), INIT, DEFAULT("1"), "Kumaraswamy's starting a and b.", SHAPE},
  {FIELD(bins), BINS, DEFAULT("5"), "Grid points from -1 to 1, in discrete components.", SHAPE},
  {FIELD(tolerance), TOLERANCE, DEFAULT("0.1"),
   "How near a grid point an action counts as it, in grid spacings."},
  {FIELD(normalize_bins), BOOL, DEFAULT("true"),
   "A bin's height is its probability over its width, not the probability itself."},
  {FIELD(uniform_share), REAL(0, 1), DEFAULT("0.05"), "The share of the selector that stays uniform."},
  {FIELD(hold_action), BOOL, DEFAULT("true"), "Hold each action for both steps of a transition. Presets turn it off where a step is 0.03 s or more.", FIXED},

  {FIELD(replay_size), INT64(1000, 9e15), DEFAULT("500000"), "Transitions that the replay holds."},
  {FIELD(replay_window), INT64(1000, 9e15), .keyword = "unlimited", DEFAULT("50000"), "It samples from only the newest so many,"},
  {FIELD(replay_growth), REAL(0, 1), DEFAULT("0.25"), "or from this share of all so far, once that is more."},
  {FIELD(replay_start), INT64(1, 9e15), DEFAULT("1000"), "Transitions before the first update."},
  {FIELD(samples_per_insert), REAL(0.01, 1e5), DEFAULT("17"),
   "Transitions that the learner labels for each one that the actors make."},
  {FIELD(actor_lead), INT(0, 1e7), DEFAULT("0"),
   "Transitions that actors may be ahead of the learner, besides one pool's worth. It hides a network's delay."},
  {FIELD(sequence_length), INT(1, HMP_MAX_SEQUENCE), DEFAULT("5"), "Transitions that Retrace spans."},

  {FIELD(critic), WIDTHS(1), DEFAULT("[80, 64]"), "The critic's hidden layers.", SHAPE},
  {FIELD(critics), INT(1, HMP_MAX_CRITICS), DEFAULT("1"), "Critics that learn side by side. Q is the lowest of theirs.", SHAPE},
  {FIELD(action_gain), REAL(1e-3, 1000), DEFAULT("1"), "A factor on the actions where they enter the critic.", SHAPE},
  {FIELD(critic_layer_norm), CHOICE(NORMED_LAYERS), DEFAULT("all"), "Which of them have a layer norm.", SHAPE},
  {FIELD(normalize_observations), BOOL, DEFAULT("true"), "Standardise observations.", SHAPE},
  {FIELD(observation_kurtosis), REAL(1e-3, 1e6), .keyword = "unlimited", DEFAULT("unlimited"),
   "Those with a higher kurtosis shrink further, by the square root of the ratio. A Gaussian's is 3."},
  {FIELD(normalize_returns), BOOL, DEFAULT("true"), "The critic predicts standardised returns.", SHAPE},
  {FIELD(compress_returns), REAL(1e-3, 1e6), .keyword = "none", DEFAULT("none"),
   "The critic learns the square roots of returns beyond this many times those of the first, random actions.", SHAPE},
  {FIELD(discount), REAL(0, 1), DEFAULT("0.99"), "Gamma, for one control step.", FIXED},
  {FIELD(horizon_warmup), REAL(0, 1e15), DEFAULT("0"),
   "Updates over which the horizon, 1 / (1 - discount), grows to its full length from 15% of it."},
  {FIELD(trace_decay), REAL(0, 1), DEFAULT("0.73"), "Retrace's lambda."},
  {FIELD(trace_exponent), REAL(0, 1), DEFAULT("0.05"),
   "The power of min(1, pi / b) in a trace. Below 1, traces last longer."},
  {FIELD(batch_size), INT(1, 16384), DEFAULT("128"), "States in an update."},
  {FIELD(action_samples), INT(2, 256), DEFAULT("6"), "Actions scored at each state."},
  {FIELD(target_period), INT(1, 1e6), DEFAULT("12"), "Updates between target copies."},
  {FIELD(critic_target_rate), REAL(1e-3, 1), DEFAULT("1"),
   "The share of the way that a target critic then moves. It starts at 1, and falls to this."},
  {FIELD(reuse), INT(1, 100), DEFAULT("2"), "Updates that fit each labelled state."},
  {FIELD(policy_period), INT(1, 100), DEFAULT("3"), "Updates of the critic for each of the policy."},
  {FIELD(learning_rate), RATE, DEFAULT("0.004"), "Adam's, for the policy."},
  {FIELD(critic_learning_rate), RATE, DEFAULT("0.006"), "Adam's, for the critic."},
  {FIELD(learning_rate_decay), REAL(1, 1e15), .keyword = "none", DEFAULT("3000"),
   "The learning rates fall as 1 / sqrt(1 + updates / this)."},
  {FIELD(adam_beta1), REAL(0, 0.9999), DEFAULT("0.65"), "The decay of Adam's first moment."},
  {FIELD(adam_beta2), REAL(0, 0.9999), DEFAULT("0.99"), "The decay of Adam's second moment."},
  {FIELD(precondition), BOOL, DEFAULT("true"), "Run Adam along the main axes of each layer's gradients.", FIXED},
  {FIELD(max_gradient_norm), REAL(1e-6, 1e12), DEFAULT("40"), "Gradients are clipped to this norm."},
  {FIELD(epsilon), REAL(1e-6, 10), DEFAULT("0.7"), "The E-step's KL bound; below log(action_samples)."},
  {FIELD(kl_selector), BOUND, DEFAULT("0.001"), "The KL bound on the selector."},
  {FIELD(kl_mean), BOUND, DEFAULT("0.1"), "The KL bound on a Gaussian's mean."},
  {FIELD(kl_std), BOUND, DEFAULT("0.0001"), "The KL bound on a Gaussian's std."},
  {FIELD(kl_kumaraswamy), BOUND, DEFAULT("0.1"), "The KL bound on each of Kumaraswamy's a and b."},
  {FIELD(kl_categorical), BOUND, DEFAULT("0.1"), "The KL bound on a categorical."},
  {FIELD(kl_discrete_mean), BOUND, DEFAULT("0.1"), "The KL bound on a discrete Gaussian's mean."},
  {FIELD(kl_discrete_std), BOUND, DEFAULT("0.1"), "The KL bound on a discrete Gaussian's std."},
  {FIELD(multiplier_rate), REAL(0, 10), DEFAULT("0.05"), "The step of the multipliers' logs."},
  {FIELD(entropy_loss), NATS, DEFAULT("0.8"),
   "The entropy that a Gaussian may lose, in nats for each action dimension."},
  {FIELD(kumaraswamy_entropy_loss), NATS, DEFAULT("0.8"), "The same for a Kumaraswamy, which starts with 0.73 less."},
  {FIELD(discrete_entropy_loss), REAL(0, 1), .keyword = "unlimited", DEFAULT("0.58"),
   "The same for a discrete component, as a share of log(bins)."},
  {FIELD(entropy_decay), REAL(1, 1e15), .keyword = "none", DEFAULT("30000"),
   "The noise that those three leave falls as 1 / sqrt(1 + updates / this)."},
  {FIELD(entropy_bonus), BONUS, DEFAULT("0"), "A fixed bonus on the entropy of Kumaraswamy and categorical components."},
  {FIELD(saturation_penalty), BONUS, DEFAULT("0.4"),
   "Keeps a mean's tanh from saturating, in proportion to the weight of its component's entropy."},
  {FIELD(std_penalty), BONUS, DEFAULT("1"), "Keeps a std, discrete or not, between a tenth of its start and its start."},
  {FIELD(selector_penalty), BONUS, DEFAULT("0.001"), "Keeps the selector's softmax from saturating."},
  {},
};

// A component's DEFAULT names the setting that it follows, for the manual.
#define PART(name, field) name, offsetof(hmp_component_config, field)

const hmp_option hmp_component_options[] = {
  {PART("distribution", head.distribution), CHOICE(hmp_distribution_names), DEFAULT("required"),
   "The kind of component."},
  {PART("init", head.init), INIT, DEFAULT("init_std, init_kumaraswamy"), "The starting std, or a and b."},
  {PART("bins", head.bins), BINS, DEFAULT("bins"), "Grid points."},
  {PART("tolerance", head.tolerance), TOLERANCE, DEFAULT("tolerance"), "In grid spacings."},
  {PART("layers", head.layers), WIDTHS(0), DEFAULT("head"), "The head's hidden layers."},
  {PART("activation", head.activation), CHOICE(hmp_activation_names), DEFAULT("activation"),
   "Of those layers."},
  {PART("learning_rate", learning_rate), RATE, DEFAULT("learning_rate"), "Of the head."},
  {PART("kl_first", kl_bounds[0]), BOUND, DEFAULT("its kl_ setting"), "The bound on the mean, a or the logits."},
  {PART("kl_second", kl_bounds[1]), BOUND, DEFAULT("its kl_ setting"), "The bound on the std or b."},
  {PART("entropy_loss", entropy_loss), NATS, DEFAULT("its entropy_loss setting"), "The entropy that it may lose, in nats."},
  {PART("entropy_bonus", entropy_bonus), BONUS, DEFAULT("entropy_bonus, or 0"), "A fixed bonus on its entropy."},
  {PART("frozen", frozen), CHOICE(FROZEN), DEFAULT("none"), "Parameters that stay as they start: a mean at 0, and a std at init."},
  {},
};
// clang-format on
