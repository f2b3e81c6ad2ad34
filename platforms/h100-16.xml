<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- Written by trainsim. The links are the wiring: edit those. The generated_from properties only record its blueprint. -->
<platform version="4.1">
<zone id="cluster" routing="DijkstraCache">
  <prop id="gpu" value="h100-sxm"/>
  <prop id="generated_from.nodes" value="2"/>
  <host id="gpu0" speed="989Tf"><prop id="node" value="node0"/></host>
  <host id="gpu1" speed="989Tf"><prop id="node" value="node0"/></host>
  <host id="gpu2" speed="989Tf"><prop id="node" value="node0"/></host>
  <host id="gpu3" speed="989Tf"><prop id="node" value="node0"/></host>
  <host id="gpu4" speed="989Tf"><prop id="node" value="node0"/></host>
  <host id="gpu5" speed="989Tf"><prop id="node" value="node0"/></host>
  <host id="gpu6" speed="989Tf"><prop id="node" value="node0"/></host>
  <host id="gpu7" speed="989Tf"><prop id="node" value="node0"/></host>
  <host id="gpu8" speed="989Tf"><prop id="node" value="node1"/></host>
  <host id="gpu9" speed="989Tf"><prop id="node" value="node1"/></host>
  <host id="gpu10" speed="989Tf"><prop id="node" value="node1"/></host>
  <host id="gpu11" speed="989Tf"><prop id="node" value="node1"/></host>
  <host id="gpu12" speed="989Tf"><prop id="node" value="node1"/></host>
  <host id="gpu13" speed="989Tf"><prop id="node" value="node1"/></host>
  <host id="gpu14" speed="989Tf"><prop id="node" value="node1"/></host>
  <host id="gpu15" speed="989Tf"><prop id="node" value="node1"/></host>
  <host id="storage" speed="1Gf"><prop id="role" value="storage"/><disk id="store" read_bw="10GBps" write_bw="10GBps"/></host>
  <router id="nvswitch0"/>
  <router id="nvswitch1"/>
  <router id="nic0"/>
  <router id="nic1"/>
  <router id="nic2"/>
  <router id="nic3"/>
  <router id="nic4"/>
  <router id="nic5"/>
  <router id="nic6"/>
  <router id="nic7"/>
  <router id="nic8"/>
  <router id="nic9"/>
  <router id="nic10"/>
  <router id="nic11"/>
  <router id="nic12"/>
  <router id="nic13"/>
  <router id="nic14"/>
  <router id="nic15"/>
  <router id="leaf0"/>
  <router id="leaf1"/>
  <router id="leaf2"/>
  <router id="leaf3"/>
  <router id="leaf4"/>
  <router id="leaf5"/>
  <router id="leaf6"/>
  <router id="leaf7"/>
  <router id="spine8"/>
  <link id="gpu0-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu0-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu1-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu1-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu2-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu2-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu3-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu3-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu4-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu4-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu5-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu5-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu6-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu6-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu7-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu7-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="nic0-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="0"/></link>
  <link id="nic1-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="1"/></link>
  <link id="nic2-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="2"/></link>
  <link id="nic3-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="3"/></link>
  <link id="nic4-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="4"/></link>
  <link id="nic5-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="5"/></link>
  <link id="nic6-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="6"/></link>
  <link id="nic7-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="7"/></link>
  <link id="gpu8-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu8-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu9-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu9-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu10-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu10-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu11-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu11-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu12-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu12-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu13-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu13-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu14-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu14-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu15-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu15-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="nic8-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="0"/></link>
  <link id="nic9-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="1"/></link>
  <link id="nic10-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="2"/></link>
  <link id="nic11-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="3"/></link>
  <link id="nic12-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="4"/></link>
  <link id="nic13-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="5"/></link>
  <link id="nic14-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="6"/></link>
  <link id="nic15-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="7"/></link>
  <link id="leaf0-spine8" bandwidth="800Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="spine"/><prop id="cables" value="2"/></link>
  <link id="leaf1-spine8" bandwidth="800Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="spine"/><prop id="cables" value="2"/></link>
  <link id="leaf2-spine8" bandwidth="800Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="spine"/><prop id="cables" value="2"/></link>
  <link id="leaf3-spine8" bandwidth="800Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="spine"/><prop id="cables" value="2"/></link>
  <link id="leaf4-spine8" bandwidth="800Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="spine"/><prop id="cables" value="2"/></link>
  <link id="leaf5-spine8" bandwidth="800Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="spine"/><prop id="cables" value="2"/></link>
  <link id="leaf6-spine8" bandwidth="800Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="spine"/><prop id="cables" value="2"/></link>
  <link id="leaf7-spine8" bandwidth="800Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="spine"/><prop id="cables" value="2"/></link>
  <link id="storage-network" bandwidth="10GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="storage"/></link>
  <route src="gpu0" dst="nvswitch0"><link_ctn id="gpu0-nvlink" direction="UP"/></route>
  <route src="gpu0" dst="nic0"><link_ctn id="gpu0-pcie" direction="UP"/></route>
  <route src="gpu1" dst="nvswitch0"><link_ctn id="gpu1-nvlink" direction="UP"/></route>
  <route src="gpu1" dst="nic1"><link_ctn id="gpu1-pcie" direction="UP"/></route>
  <route src="gpu2" dst="nvswitch0"><link_ctn id="gpu2-nvlink" direction="UP"/></route>
  <route src="gpu2" dst="nic2"><link_ctn id="gpu2-pcie" direction="UP"/></route>
  <route src="gpu3" dst="nvswitch0"><link_ctn id="gpu3-nvlink" direction="UP"/></route>
  <route src="gpu3" dst="nic3"><link_ctn id="gpu3-pcie" direction="UP"/></route>
  <route src="gpu4" dst="nvswitch0"><link_ctn id="gpu4-nvlink" direction="UP"/></route>
  <route src="gpu4" dst="nic4"><link_ctn id="gpu4-pcie" direction="UP"/></route>
  <route src="gpu5" dst="nvswitch0"><link_ctn id="gpu5-nvlink" direction="UP"/></route>
  <route src="gpu5" dst="nic5"><link_ctn id="gpu5-pcie" direction="UP"/></route>
  <route src="gpu6" dst="nvswitch0"><link_ctn id="gpu6-nvlink" direction="UP"/></route>
  <route src="gpu6" dst="nic6"><link_ctn id="gpu6-pcie" direction="UP"/></route>
  <route src="gpu7" dst="nvswitch0"><link_ctn id="gpu7-nvlink" direction="UP"/></route>
  <route src="gpu7" dst="nic7"><link_ctn id="gpu7-pcie" direction="UP"/></route>
  <route src="nic0" dst="leaf0"><link_ctn id="nic0-cable" direction="UP"/></route>
  <route src="nic1" dst="leaf1"><link_ctn id="nic1-cable" direction="UP"/></route>
  <route src="nic2" dst="leaf2"><link_ctn id="nic2-cable" direction="UP"/></route>
  <route src="nic3" dst="leaf3"><link_ctn id="nic3-cable" direction="UP"/></route>
  <route src="nic4" dst="leaf4"><link_ctn id="nic4-cable" direction="UP"/></route>
  <route src="nic5" dst="leaf5"><link_ctn id="nic5-cable" direction="UP"/></route>
  <route src="nic6" dst="leaf6"><link_ctn id="nic6-cable" direction="UP"/></route>
  <route src="nic7" dst="leaf7"><link_ctn id="nic7-cable" direction="UP"/></route>
  <route src="gpu8" dst="nvswitch1"><link_ctn id="gpu8-nvlink" direction="UP"/></route>
  <route src="gpu8" dst="nic8"><link_ctn id="gpu8-pcie" direction="UP"/></route>
  <route src="gpu9" dst="nvswitch1"><link_ctn id="gpu9-nvlink" direction="UP"/></route>
  <route src="gpu9" dst="nic9"><link_ctn id="gpu9-pcie" direction="UP"/></route>
  <route src="gpu10" dst="nvswitch1"><link_ctn id="gpu10-nvlink" direction="UP"/></route>
  <route src="gpu10" dst="nic10"><link_ctn id="gpu10-pcie" direction="UP"/></route>
  <route src="gpu11" dst="nvswitch1"><link_ctn id="gpu11-nvlink" direction="UP"/></route>
  <route src="gpu11" dst="nic11"><link_ctn id="gpu11-pcie" direction="UP"/></route>
  <route src="gpu12" dst="nvswitch1"><link_ctn id="gpu12-nvlink" direction="UP"/></route>
  <route src="gpu12" dst="nic12"><link_ctn id="gpu12-pcie" direction="UP"/></route>
  <route src="gpu13" dst="nvswitch1"><link_ctn id="gpu13-nvlink" direction="UP"/></route>
  <route src="gpu13" dst="nic13"><link_ctn id="gpu13-pcie" direction="UP"/></route>
  <route src="gpu14" dst="nvswitch1"><link_ctn id="gpu14-nvlink" direction="UP"/></route>
  <route src="gpu14" dst="nic14"><link_ctn id="gpu14-pcie" direction="UP"/></route>
  <route src="gpu15" dst="nvswitch1"><link_ctn id="gpu15-nvlink" direction="UP"/></route>
  <route src="gpu15" dst="nic15"><link_ctn id="gpu15-pcie" direction="UP"/></route>
  <route src="nic8" dst="leaf0"><link_ctn id="nic8-cable" direction="UP"/></route>
  <route src="nic9" dst="leaf1"><link_ctn id="nic9-cable" direction="UP"/></route>
  <route src="nic10" dst="leaf2"><link_ctn id="nic10-cable" direction="UP"/></route>
  <route src="nic11" dst="leaf3"><link_ctn id="nic11-cable" direction="UP"/></route>
  <route src="nic12" dst="leaf4"><link_ctn id="nic12-cable" direction="UP"/></route>
  <route src="nic13" dst="leaf5"><link_ctn id="nic13-cable" direction="UP"/></route>
  <route src="nic14" dst="leaf6"><link_ctn id="nic14-cable" direction="UP"/></route>
  <route src="nic15" dst="leaf7"><link_ctn id="nic15-cable" direction="UP"/></route>
  <route src="leaf0" dst="spine8"><link_ctn id="leaf0-spine8" direction="UP"/></route>
  <route src="leaf1" dst="spine8"><link_ctn id="leaf1-spine8" direction="UP"/></route>
  <route src="leaf2" dst="spine8"><link_ctn id="leaf2-spine8" direction="UP"/></route>
  <route src="leaf3" dst="spine8"><link_ctn id="leaf3-spine8" direction="UP"/></route>
  <route src="leaf4" dst="spine8"><link_ctn id="leaf4-spine8" direction="UP"/></route>
  <route src="leaf5" dst="spine8"><link_ctn id="leaf5-spine8" direction="UP"/></route>
  <route src="leaf6" dst="spine8"><link_ctn id="leaf6-spine8" direction="UP"/></route>
  <route src="leaf7" dst="spine8"><link_ctn id="leaf7-spine8" direction="UP"/></route>
  <route src="storage" dst="spine8"><link_ctn id="storage-network" direction="UP"/></route>
</zone>
</platform>
