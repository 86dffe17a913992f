# Runs its arguments with the PATH of the user's login shell, less Windows'
# directories: a look-up in those crosses to the host, and would be measured.
# The lines are joined with semicolons, to pass as one Windows argument.
login=$("${SHELL:-sh}" -lc 'echo; env' </dev/null 2>/dev/null | sed -n '/^PATH=/{s///p;q;}')
kept=
set -f
IFS=:
for dir in ${login:-$PATH}; do case $dir in /mnt/[a-z]/* | /[a-z]/*) ;; *) kept=$kept:$dir ;; esac; done
export PATH="${kept#:}"
exec "$@"
