package journaltest

// Fates lists one fate of each kind, and a few ways to tear.
func Fates() []Fate { return []Fate{Killed, Lost, Kept, Torn, Torn + 1, Torn + 2, Torn + 3} }

// Sweep runs attempt on a copy of the disk once for each call that it makes, failing that call with err,
// and last with no failure. It returns the number of calls. attempt gets the number of the call that will fail.
func (d *Disk) Sweep(err error, attempt func(disk *Disk, call int)) (calls int) {
	for ; ; calls++ {
		disk := d.Crash(Killed)
		reached := disk.FailCall(calls, err)
		attempt(disk, calls)
		if !reached() {
			return calls
		}
	}
}
