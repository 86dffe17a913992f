# Waits for the distro to come to rest, and runs its arguments with the PATH of the user's login shell.
# The lines are joined with semicolons, to pass as one Windows argument, so each is a whole command.
# launch.go sets the limits, and reads the notes.

# This first output ends the time of the boot.
echo
note() { echo "osdelta-note: $1" >&2; }
clock() { now=$(cat /proc/uptime); now=${now%%.*}; }
# The ticks of work and of waiting for disks: a hundred a second for each CPU.
work() { set -- $(cat /proc/stat); ticks=$(($2 + $3 + $4 + $6 + $7 + $8)); }
starting() { case $(systemctl is-system-running 2>/dev/null </dev/null) in initializing | starting) ;; *) false ;; esac; }

# WSL itself waits for systemd for 10 s at most.
clock
end=$((now + od_starting))
while starting; do clock; if [ "$now" -ge "$end" ]; then note starting; break; fi; sleep 1; done

# At rest means under a quarter of one CPU, for two seconds in a row.
clock
end=$((now + od_busy))
calm=0
work
second() { before=$ticks; sleep 1; work; clock; calm=$((ticks - before < 25 ? calm + 1 : 0)); }
while [ "$calm" -lt 2 ]; do if [ "$now" -ge "$end" ]; then note busy; break; fi; second; done

cat "/lib/modules/$(uname -r)/modules.dep" >/dev/null 2>&1 || note modules

# WSL always gives a terminal, at which a profile's prompt would wait unseen. setsid takes that
# away, and makes a process group, which ends at the limit or with the login shell.
probe='(sleep "$1"; kill -9 0) >/dev/null & "$0" -lc "echo; env"; kill -9 0'
login=$({ setsid sh -c "$probe" "${SHELL:-sh}" "$od_login" </dev/null | sed -n '/^PATH=/{s///p;q;}'; } 2>/dev/null)
[ -n "$login" ] || note login

# A look-up in Windows' directories crosses to the host, and would be measured.
kept=
set -f
IFS=:
for dir in ${login:-$PATH}; do case $dir in /mnt/[a-z]/* | /[a-z]/*) ;; *) kept=$kept:$dir ;; esac; done
export PATH="${kept#:}"
exec "$@"
