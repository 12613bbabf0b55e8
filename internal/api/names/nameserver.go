package names

// The nameserver's objects, as the stock operator and the stock image name them.
const (
	// Nameserver names the Deployment, the Service and the ServiceAccount.
	Nameserver = "nameserver"
	// ParentTypeNameserver is the value of LabelParentType on them, and on the Pods.
	ParentTypeNameserver = "nameserver"
	// RecordsConfigMap holds RecordsFile, which the nameserver reads.
	RecordsConfigMap = "dnsrecords"
	RecordsFile      = "records.json"
	// HoldersFile, in the same ConfigMap, says whose each record is. The nameserver does not read it.
	HoldersFile = "holders.json"
)

// LabelDirect marks a VIPService whose name may stand for its Service's cluster IPs.
// It spares the DNSConfig from watching every hostname.
const LabelDirect = "tailsyncer.dev/direct"
