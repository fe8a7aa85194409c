#!/bin/sh
status=0
check() {
  if [ "$2" = "$3" ]; then
    printf '\033[32mok\033[0m    %s\n' "$1"
  else
    printf '\033[31mFAIL\033[0m  %s: got "%s"\n' "$1" "$2"
    status=1
  fi
}
check "greets by name" "$(sh greet.sh Ada)" "Hello, Ada!"
check "greets the world" "$(sh greet.sh)" "Hello, world!"
exit $status
