#!/bin/sh
# What hmp-ssh runs on a host, in the folder that it unpacked there.
cd "$(dirname "$0")" || exit
folder=$PWD

# By its working folder too, since a number alone may have been given to another process.
is_running() {
  [ -s pid ] && [ "$(readlink "/proc/$(cat pid)/cwd")" = "$(pwd -P)" ]
}

case $1 in
  start) # ADDRESS PORT COUNT
    if ! ./hmp --version >/dev/null; then
      rm -rf "$folder"
      exit 1
    fi
    address=${2:-${SSH_CLIENT%% *}}
    case $address in [0-9a-f:]*:*) address="[$address]" ;; esac
    nohup sh "$folder/agent.sh" run "$address:$3" "$4" </dev/null >log 2>&1 &
    while [ -d "$folder" ] && [ ! -s pid ]; do sleep 0.1; done
    echo "$folder"
    ;;
  run) # The patience lets a host clean up by itself even if the learner never returns.
    ./hmp actor --join "$2" --key actor.key --count "$3" --patience 900 &
    echo $! >pid
    if wait $!; then rm -rf "$folder"; else rm -rf hmp lib actor.key; fi
    ;;
  status) if is_running; then echo running; else echo "failed: $(tail -n1 log)"; fi ;;
  log) tail -n 20 log ;;
  stop)
    cat log
    if is_running; then
      pid=$(cat pid)
      kill "$pid"
      for _ in 1 2 3 4 5 6 7 8 9 10; do kill -0 "$pid" 2>/dev/null && sleep 0.5; done
      ! is_running || kill -9 "$pid"
    fi
    rm -rf "$folder"
    ;;
esac
