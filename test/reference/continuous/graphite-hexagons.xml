<?xml version='1.0' encoding='utf-8'?>
<model>
  <materials>
    <material id="1" depletable="true">
      <density value="10.4" units="g/cm3"/>
      <nuclide name="U235" wo="0.15"/>
      <nuclide name="U238" wo="0.73"/>
      <nuclide name="U234" wo="0.002"/>
      <nuclide name="O16" wo="0.118"/>
    </material>
    <material id="2">
      <density value="1.75" units="g/cm3"/>
      <nuclide name="C0" ao="1"/>
      <nuclide name="B10" ao="2e-06"/>
      <sab name="c_Graphite"/>
    </material>
  </materials>
  <geometry>
    <cell id="1" material="1" region="-1" universe="1"/>
    <cell id="2" material="2" region="1" universe="1"/>
    <cell id="3" material="2" universe="2"/>
    <cell id="4" fill="3" region="-2 3 -4 -5 6 7" universe="4"/>
    <hex_lattice id="3" n_rings="3">
      <pitch>5</pitch>
      <outer>2</outer>
      <center>0 0</center>
      <universes>
  1
 2 2
1 1 1
 1 1
2 2 2
 1 1
1 1 1
 2 2
  1</universes>
    </hex_lattice>
    <surface id="1" type="z-cylinder" coeffs="0.0 0.0 0.6"/>
    <surface id="2" type="x-plane" boundary="reflective" coeffs="12.990381056766578"/>
    <surface id="3" type="x-plane" boundary="reflective" coeffs="-12.990381056766578"/>
    <surface id="4" type="plane" boundary="reflective" coeffs="0.5773502691896257 1.0 0.0 15.0"/>
    <surface id="5" type="plane" boundary="reflective" coeffs="-0.5773502691896257 1.0 0.0 15.0"/>
    <surface id="6" type="plane" boundary="reflective" coeffs="-0.5773502691896257 1.0 0.0 -15.0"/>
    <surface id="7" type="plane" boundary="reflective" coeffs="0.5773502691896257 1.0 0.0 -15.0"/>
  </geometry>
  <settings>
    <run_mode>eigenvalue</run_mode>
    <particles>300</particles>
    <batches>110</batches>
    <inactive>10</inactive>
    <source type="independent" strength="1.0" particle="neutron">
      <space type="box">
        <parameters>-9 -9 -1 9 9 1</parameters>
      </space>
      <energy type="watt" parameters="988000.0 2.249e-06"/>
    </source>
    <output>
      <summary>false</summary>
      <tallies>false</tallies>
    </output>
  </settings>
  <tallies>
    <filter id="1" type="material">
      <bins>1 2</bins>
    </filter>
    <filter id="2" type="energy">
      <bins>1e-05 0.03 0.1 0.625 4.0 100.0 10000.0 100000.0 1000000.0 3000000.0 10000000.0 20000000.0</bins>
    </filter>
    <filter id="3" type="distribcell">
      <bins>1</bins>
    </filter>
    <filter id="5" type="material">
      <bins>2</bins>
    </filter>
    <filter id="7" type="energyout">
      <bins>1e-05 0.03 0.1 0.625 4.0 100.0 10000.0 100000.0 1000000.0 3000000.0 10000000.0 20000000.0</bins>
    </filter>
    <tally id="1">
      <filters>1 2</filters>
      <scores>flux</scores>
    </tally>
    <tally id="2">
      <filters>3</filters>
      <scores>fission</scores>
    </tally>
    <tally id="3">
      <filters>2</filters>
      <nuclides>C0 U238</nuclides>
      <scores>elastic absorption</scores>
    </tally>
    <tally id="4">
      <filters>5 2 7</filters>
      <scores>scatter</scores>
    </tally>
  </tallies>
</model>
