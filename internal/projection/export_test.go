package projection

// Folds lets a test take snapshots at another pace.
var Folds = folds()
