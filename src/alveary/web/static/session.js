// A session may live under a path of its own. Only this origin can read where, so a bookmark or an OAuth client,
// which knows only the plain address, gets there through the sign-in page.

if (document.currentScript.dataset.path) localStorage.sessionPath = document.currentScript.dataset.path;
else if (localStorage.sessionPath) location.replace(localStorage.sessionPath + location.pathname + location.search);
