// Installing, and what the deploy scripts do before they need a scheduler.
#include "tests/system/process.h"

TEST(an_installed_hmp_can_be_moved_and_needs_nothing_of_the_checkout) {
  output_of("here=$PWD; cd \"$CHECKOUT\" && deploy/package/install.sh \"$here/first\"");
  output_of(
      "mv first 'my prefix' && env -i 'my prefix/bin/hmp' train quadruped-walk steps=500 "
      "eval_episodes=1");
  output_of("! ldd 'my prefix/lib/hmp/hmp' | grep -F -e \"$CHECKOUT\" -e 'not found'");
  assert_contains(output_of("'my prefix/bin/hmp-slurm' --dry-run launch run 8 walker-walk"),
                  "my\\ prefix/lib/hmp/hmp");
  assert_contains(test_read("my prefix/share/man/man1/hmp.1"), ".SS hmp resume");
  const char *const completions[][2] = {{"res", "resume\n"},
                                        {"train walker-w", "walker-walk\n"},
                                        {"train walker-walk max_s", "max_seconds=\n"},
                                        {"actor --jo", "--join\n"}};
  for (int i = 0; i < HMP_LENGTH(completions); i++)
    ck_assert_str_eq(output_of(hmp_format(
                         "source my*/share/bash-completion/completions/hmp; COMP_WORDS=(hmp %s); "
                         "COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _hmp hmp ${COMP_WORDS[-1]} "
                         "${COMP_WORDS[-2]}; echo ${COMPREPLY[@]}",
                         completions[i][0])),
                     completions[i][1]);
}

static const char *const REFUSED[][2] = {
    {"echo -oProxyCommand=x >h; $S launch run h walker-walk", "h:1: expected a host"},
    {"echo 'a;b' >h; $S launch run h walker-walk", "h:1: expected a host"},
    {"printf 'a\\nb lots' >h; $S launch run h walker-walk", "h:2: the number of actors"},
    {"printf 'a\\na' >h; $S launch run h walker-walk", "listed twice"},
    {"$S launch run missing walker-walk", "cannot read the hosts file"},
    {"echo a >h; $S launch run h walker-wlak", "did you mean"},
    {"$S stop run", "not a run that"},
    {"$D/slurm/hmp-slurm launch run 4 walker-walk sed=1", "did you mean 'seed'"},
    {"$D/slurm/hmp-slurm launch run 0 walker-walk", "ACTORS must be"},
    {"$D/kubernetes/hmp-kubernetes launch run 4 walker-walk", "--image must"},
    {"$D/kubernetes/hmp-kubernetes lunch", "Usage:"},
};

TEST_EACH(the_scripts_refuse_bad_input_and_leave_nothing, HMP_LENGTH(REFUSED)) {
  const outcome *result = run(
      hmp_format("ln -s \"$CHECKOUT/deploy\" d; D=d S=d/ssh/hmp-ssh; %s", REFUSED[test_case][0]));
  assert_status(result, 2);
  assert_contains(result->err, REFUSED[test_case][1]);
  output_of("! ls -d run*");
}

TEST(a_dry_run_reads_a_hosts_file_as_people_save_it) {
  const char hosts[] = "\xEF\xBB\xBF# lab\r\nme@one\t3 # big\r\n\r\n  two AUTO";
  test_write("hosts", hosts, strlen(hosts));
  const char *plan = output_of(
      "\"$CHECKOUT/deploy/ssh/hmp-ssh\" --dry-run launch run hosts walker-walk && ! ls -d run* "
      "2>&1");
  assert_contains(plan, "train actors=0 --listen 0.0.0.0:0 walker-walk");
  assert_contains(plan, "-- me@one ");
  assert_contains(plan, "\\'PORT\\'\\ \\'3\\'");
  assert_contains(plan, "\\'PORT\\'\\ \\'auto\\'");
}
